#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

namespace holdfast {

/// For all JSON that comes from outside. Gives a discarded value for what is not JSON, or is nested far more
/// deeply than any of our formats: that takes 80 times its size in memory, and copying it overflows the
/// stack.
nlohmann::json parse_json(std::string_view text);

}  // namespace holdfast
