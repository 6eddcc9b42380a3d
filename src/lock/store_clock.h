// One store may answer through several front ends or proxies, each with a clock of its own. A lease whose end
// was written by a slow clock would be taken over too soon by a fast one.
#pragma once

#include <mutex>
#include <optional>

#include "base/time.h"

namespace holdfast {

/// Compares the times that one store tells with this machine's monotonic clock, and allows for every clock
/// that it has lately seen there. Any task may call it.
class StoreClockWatch {
public:
  /// At some moment during a request, the store's clock was at least `now` and at most `now + resolution`.
  struct Reading {
    StoreTime now;
    Duration resolution{};
  };

  /// A clock that every reply has contradicted for this long has been corrected, or is out of service.
  static constexpr Duration forget_after = 1min;

  /// Gives `told` unchanged, unless the replies so far cannot all be from one clock. Then `now`, which
  /// decides takeovers, is no later than the slowest clock, and `now + resolution`, from which ends are
  /// written, is no earlier than the fastest. The request left after `asked`, and its reply came before
  /// `answered`.
  Reading believe(Reading told, Instant asked, Instant answered);

  /// The least by which two of the store's clocks differed, as of the last reading. Zero if they may be one.
  [[nodiscard]] Duration disagreement() const;

private:
  /// Bounds on how far one of the store's clocks is ahead of the monotonic clock.
  struct Offset {
    Duration least;
    Duration most;
  };

  struct Evidence {
    Offset offset;
    Instant asked;
    Instant answered;
    /// Set while no reply since this time can have been from the same clock.
    std::optional<Instant> contradicted_since;

    /// Its bounds at the time of another request, which are wider because clocks drift.
    [[nodiscard]] Offset at_time_of(const Evidence& other) const;
    void compare_with(const Evidence& latest);
  };

  mutable std::mutex mutex_;
  std::optional<Evidence> slowest_;
  std::optional<Evidence> fastest_;
  Duration disagreement_{};
};

}  // namespace holdfast
