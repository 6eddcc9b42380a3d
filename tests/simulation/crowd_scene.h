// What the scenes with many clients share.
#pragma once

#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "simulation/lock_world.h"

namespace holdfast::testing {

inline const StoreBehaviour distant_store{.least_latency = 25ms, .most_latency = 30ms};

inline void expect_no_violation(LockWorld& world) {
  for (const auto& violation : world.checker().violations()) BOOST_ERROR(violation);
}

inline std::size_t count_ends(const LockWorld& world, ClientFate::End end) {
  return std::ranges::count(world.fates(), end, &ClientFate::end);
}

}  // namespace holdfast::testing
