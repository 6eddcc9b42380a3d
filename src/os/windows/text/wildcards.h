#pragma once

#include <string_view>

namespace holdfast::windows {

/// As `fnmatch` with no flags in the C locale, which Windows lacks. Its own matching has no `[]`.
bool matches_wildcards(std::string_view pattern, std::string_view name);

}  // namespace holdfast::windows
