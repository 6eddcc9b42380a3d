#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/runtime.h"

namespace holdfast {

/// No request is given longer, so that one that hangs is tried again while there is still time.
inline constexpr Duration longest_request = 10s;

/// How long a store that has never answered is tried before it is reported as unreachable.
inline constexpr Duration first_contact_timeout = 5s;

/// The pause after the `failures`-th failure in a row: full jitter over a window that doubles up to `cap`.
inline Duration back_off(int failures, Duration first, Duration cap, Random& random) {
  return random.up_to(std::min(cap, first * (1 << std::clamp(failures - 1, 0, 20))));
}

/// Calls `attempt(deadline)` until it ends without a transient error, or `timeout` has run out.
/// One request that hangs never uses it all up.
template <typename Attempt>
auto retry(const Runtime& runtime, Duration timeout, Attempt attempt) {
  const Instant give_up = runtime.clock.now() + timeout;
  for (int failures = 1;; ++failures) {
    try {
      return attempt(runtime.clock.now() + std::min(timeout, longest_request));
    } catch (const Error& error) {
      if (!error.transient() || (failures > 1 && runtime.clock.now() >= give_up)) throw;
      runtime.log.debug(fmt::format("Trying again: {}", error.cause()));
    }
    runtime.clock.sleep_until(
        runtime.clock.now() + back_off(failures, 100ms, std::min<Duration>(2s, timeout / 2), runtime.random),
        {});
  }
}

}  // namespace holdfast
