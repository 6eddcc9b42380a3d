#pragma once

#include <string>

#include "base/error.h"

namespace holdfast {

/// The whole of a file of settings, certificates or a token. `fault` and `fix` are for when it cannot be
/// read.
std::string read_small_file(const std::string& path, Fault fault, const std::string& fix);

}  // namespace holdfast
