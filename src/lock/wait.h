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
  /// None waits for ever, and zero tries once.
  std::optional<Duration> timeout;
  /// Any of these ends the wait.
  Events cancel;
  /// Told of each look that finds the lock busy. It may throw to end the wait.
  std::function<void(const Busy&)> on_busy;
};

struct TimedOut {
  Busy last_seen;
};
struct Cancelled {};

using WaitResult = std::variant<Hold, TimedOut, Cancelled>;

/// The one wait loop. Unless it gives a `Hold`, it has taken back whatever the lock had, also when it throws;
/// where the store prevents that, it warns and gives the key.
WaitResult wait_for(std::unique_ptr<Lock> lock, const Term& term, const Waiting& waiting,
                    const Runtime& runtime);

}  // namespace holdfast
