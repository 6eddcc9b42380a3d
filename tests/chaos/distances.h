#pragma once

#include <fmt/core.h>

#include <vector>

#include "support/distant_url.h"
#include "support/eventually.h"
#include "support/seeds.h"

namespace holdfast::testing {

/// Callers take these in turn, so that near ones contend with far ones. HOLDFAST_TEST_ROUND_TRIP_MS gives
/// them all the same.
inline std::vector<std::chrono::milliseconds> round_trips_in_chaos() {
  const std::chrono::milliseconds given(test_setting("HOLDFAST_TEST_ROUND_TRIP_MS", -1));
  if (given >= 0ms) return {given};
  return {usual_round_trip, 0ms, 20ms};
}

/// For a run's summary.
inline std::string describe_round_trips() {
  std::vector<std::string> figures;
  for (const auto round_trip : round_trips_in_chaos()) figures.push_back(std::to_string(round_trip.count()));
  return fmt::format("callers at {} ms", join(figures, ", "));
}

}  // namespace holdfast::testing
