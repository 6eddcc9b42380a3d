#pragma once

#include <string>

namespace holdfast {

/// Whether one name fits a pattern in which `*`, `?`, `[]` and a backslash work as in a shell, except that a
/// wildcard also matches a leading dot.
bool matches_shell_pattern(const std::string& pattern, const std::string& name);

}  // namespace holdfast
