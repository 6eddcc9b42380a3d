// Patterns in which `*`, `?` and `[]` work as in a shell. No wildcard matches a slash.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace holdfast {

/// The existing paths below `folder` that match `pattern`, relative to `folder`. As in a shell, a wildcard
/// does not match the dot that starts a name. The entries `.` and `..` are never among the matches.
std::vector<std::filesystem::path> expand_shell_pattern(const std::string& pattern,
                                                        const std::filesystem::path& folder);

/// Compares only the text, so `path` need not exist. Here a wildcard also matches a leading dot.
bool matches_shell_pattern(const std::string& pattern, const std::string& path);

}  // namespace holdfast
