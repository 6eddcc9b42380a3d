#pragma once

#include <string_view>
#include <vector>

#include "options/options.h"

namespace holdfast {

/// The inputs that the option table gives to `action`, which is one of `taken_by`.
Options read_inputs(unsigned action);
std::vector<std::string_view> input_names(unsigned action);

}  // namespace holdfast
