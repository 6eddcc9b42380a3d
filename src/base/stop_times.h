#pragma once

#include <algorithm>

#include "base/time.h"

namespace holdfast {

/// The time from asking work to stop until it is killed, where no lease calls for less.
inline constexpr Duration default_grace = 10s;

/// When work under a hold must be asked to stop, and when it must be gone, unless later times come first.
struct StopTimes {
  Instant ask = never;
  Instant force = never;

  bool operator==(const StopTimes&) const = default;
};

inline StopTimes earliest(const StopTimes& one, const StopTimes& other) {
  return {std::min(one.ask, other.ask), std::min(one.force, other.force)};
}

}  // namespace holdfast
