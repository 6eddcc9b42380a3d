#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace holdfast {

/// The error for a failure to `verb` the file at `path`, if `errno` says that there was no room for it.
/// Otherwise `errno` is left as it was.
std::optional<Error> failure_for_lack_of_space(std::string_view verb, const std::string& path);

}  // namespace holdfast
