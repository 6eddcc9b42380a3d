#pragma once

#include <string_view>
#include <vector>

#include "lock/lock_store.h"
#include "options/options.h"

namespace holdfast {

/// The inputs that the option table gives to `action`, which is one of `taken_by`.
Options read_inputs(unsigned action);
std::vector<std::string_view> input_names(unsigned action);

/// Opens the store that the inputs or HOLDFAST_STORE give. The Actions have no default.
LockStore open_store(const Options& inputs, const Runtime& runtime);

}  // namespace holdfast
