#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <variant>

#include "base/runtime.h"
#include "lock/hold.h"
#include "lock/lock.h"

namespace holdfast {

struct Waiting {
  /// With none it waits for ever, and with zero it tries once.
  std::optional<Duration> timeout;
  /// Any of these ends the wait.
  Events cancel;
  /// It is told of each look that finds the lock busy. It may throw to end the wait.
  std::function<void(const Busy&)> on_busy;
  /// It is asked before each attempt but the first. If it says yes, the wait ends as cancelled.
  std::function<bool(Deadline)> is_needless;
};

/// The timeout has passed, or `last_seen` says that there is no use in waiting for it.
struct TimedOut {
  Busy last_seen;
  /// The moment at which the hold was to end came first.
  bool has_reached_until = false;
};
struct Cancelled {};

using WaitOutcome = std::variant<Held, TimedOut, Cancelled>;

/// The one wait loop. Unless it gives `Held`, the caller has to take back whatever its attempts have left.
WaitOutcome wait_until_granted(Awaited& awaited, const Term& term, const Waiting& waiting,
                               const Runtime& runtime);

using WaitResult = std::variant<Hold, TimedOut, Cancelled>;

/// Waits for a lock. Unless it gives a `Hold`, it has taken back whatever the lock had, also when it throws.
/// Where the store prevents that, and the lock may have been granted, it warns and gives the key.
WaitResult wait_for(std::unique_ptr<Lock> lock, const Term& term, const Waiting& waiting,
                    const Runtime& runtime);

}  // namespace holdfast
