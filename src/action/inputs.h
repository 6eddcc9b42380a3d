#pragma once

#include "frontend/options.h"

namespace holdfast {

/// The inputs that the option table gives to `action`, which is one of `taken_by`.
Options read_inputs(unsigned action);

}  // namespace holdfast
