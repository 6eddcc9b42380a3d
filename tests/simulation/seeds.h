#pragma once

#include <cstdint>
#include <ranges>

#include "base/text.h"
#include "os/system.h"

namespace holdfast::testing {

/// HOLDFAST_TEST_SEEDS sets how many, and HOLDFAST_TEST_FIRST_SEED where they start.
inline auto seeds(std::int64_t usual_count) {
  const auto setting = [](const char* name) { return parse_integer(environment(name).value_or("")); };
  const std::int64_t first = setting("HOLDFAST_TEST_FIRST_SEED").value_or(1);
  return std::views::iota(first, first + setting("HOLDFAST_TEST_SEEDS").value_or(usual_count));
}

}  // namespace holdfast::testing
