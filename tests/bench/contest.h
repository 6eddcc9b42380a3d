#pragma once

#include <string>
#include <vector>

#include "bench/lockers.h"

namespace holdfast::testing {

/// One contender's time under the lock, in milliseconds since the epoch, as its command saw it.
struct Stint {
  std::string key;
  double began;
  double ended;
};

struct Contest {
  /// In the order in which they began.
  std::vector<Stint> stints;
  /// From the first start to the last exit.
  double milliseconds;

  /// From the end of each stint to the start of the next.
  [[nodiscard]] std::vector<double> hand_offs() const;
};

/// Starts all the contenders at once. Requires that each succeeds, and that no two overlap.
Contest run_contest(const Locker& locker, int contenders, const std::string& hold_seconds);

/// Each locker's median hand-off, over that many races of six who hold for 0.5 s. The lockers race in turn.
/// In some races a caller backs off for long, which takes several races to even out.
std::vector<double> median_hand_offs(const std::vector<Locker>& lockers, int races);

}  // namespace holdfast::testing
