#pragma once

#include <cstdint>
#include <ranges>

#include "base/text.h"
#include "os/system.h"

namespace holdfast::testing {

inline std::int64_t test_setting(const char* variable, std::int64_t usual) {
  return parse_integer(environment(variable).value_or("")).value_or(usual);
}

inline std::int64_t first_seed() { return test_setting("HOLDFAST_TEST_FIRST_SEED", 1); }

/// HOLDFAST_TEST_SEEDS sets how many, and HOLDFAST_TEST_FIRST_SEED where they start.
inline auto seeds(std::int64_t usual_count) {
  return std::views::iota(first_seed(), first_seed() + test_setting("HOLDFAST_TEST_SEEDS", usual_count));
}

}  // namespace holdfast::testing
