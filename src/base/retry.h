#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/runtime.h"

namespace holdfast {

/// What a small request is given at first, so that one that hangs is tried again while there is still time.
inline constexpr Duration longest_request = 10s;

/// What it is given once a try has been too short. A name lookup takes 5 s for each silent name server.
inline constexpr Duration longest_later_request = 15s;

/// How long a store that has never answered is tried before it is reported as unreachable.
inline constexpr Duration first_contact_timeout = 5s;

/// How long an operation with no timeout of the user's waits for a helper that fetches credentials.
inline constexpr Duration wait_for_credentials = 1min;

/// How long `retry` goes on for errors that say how long to wait. A rate limit often lasts for a minute.
inline constexpr Duration longest_stated_waits = 75s;

/// The pause after the `failures`-th failure in a row: full jitter over a window that doubles up to `cap`.
inline Duration back_off(int failures, Duration first, Duration cap, Random& random) {
  return random.up_to(std::min(cap, first * (1 << std::clamp(failures - 1, 0, 20))));
}

/// Attempts that have failed one after another.
class FailuresInARow {
public:
  void add(Instant started, Instant ended) {
    if (count_++ == 0) first_started_ = started;
    last_ended_ = ended;
    slowest_ = std::max(slowest_, ended - started);
  }

  [[nodiscard]] int count() const { return count_; }

  /// The next attempt's deadline. It is longer than `usual` if an attempt may have failed for want of time.
  [[nodiscard]] Deadline next_deadline(Duration usual) const {
    const Duration longer = std::max(usual, std::min(3 * usual, longest_later_request));
    return Deadline::for_each_request(slowest_ >= usual * 9 / 10 ? longer : usual);
  }

  /// Whether it is time to give up. Besides the slowest attempt, the others must have had a few seconds.
  /// Otherwise one request that hung would use up `timeout`, and the next lost reply would be final.
  [[nodiscard]] bool have_lasted(Duration timeout) const {
    return last_ended_ - first_started_ >=
           std::max(timeout, slowest_ + std::min(timeout, first_contact_timeout));
  }

private:
  int count_ = 0;
  Instant first_started_;
  Instant last_ended_;
  Duration slowest_{};
};

/// Calls `attempt(deadline)` until it ends without an error that may pass, or `timeout` has run out.
/// One request that hangs never uses it all up. Only `end` is a time that nothing goes on past.
template <typename Attempt>
auto retry(const Runtime& runtime, Duration timeout, Attempt attempt, Instant end = never) {
  const Duration longest_pause = std::min<Duration>(2s, timeout / 2);
  const Instant credentials_due =
      std::min(end, runtime.clock.now() + std::max(timeout, wait_for_credentials));
  const Instant stated_waits_end = std::min(end, runtime.clock.now() + longest_stated_waits);
  for (FailuresInARow failures;;) {
    const Instant started = runtime.clock.now();
    Instant next_try;
    try {
      return attempt(failures.next_deadline(std::min(timeout, longest_request)).at_latest(end));
    } catch (const Error& error) {
      // Nothing was sent, so the store has not failed. The attempt has waited, so no pause follows.
      if (error.fault() == Fault::not_ready) {
        if (runtime.clock.now() >= credentials_due) throw;
        continue;
      }
      if (error.wait()) {
        next_try = runtime.clock.now() + *error.wait();
        if (next_try >= stated_waits_end) throw;
      } else {
        failures.add(started, runtime.clock.now());
        next_try = runtime.clock.now() + back_off(failures.count(), 100ms, longest_pause, runtime.random);
        if (!error.may_pass() || failures.have_lasted(timeout) || next_try >= end) throw;
      }
      runtime.log.debug(fmt::format("Trying again: {}", error.cause()));
    }
    runtime.clock.sleep_until(next_try, {});
  }
}

}  // namespace holdfast
