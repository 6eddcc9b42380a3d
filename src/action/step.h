#pragma once

#include <string_view>

namespace holdfast {

/// Runs one stage (pre, main or post) of one Action (lock, acquire, release or run-once). Gives the exit
/// code.
int run_step(std::string_view action, std::string_view stage);

}  // namespace holdfast
