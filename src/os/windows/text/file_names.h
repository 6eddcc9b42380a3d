// Windows's rules for names. Nothing in this folder calls the system, so it is tested and fuzzed on Linux.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace holdfast::windows {

/// The path in file:///C:/locks, and in file://C:\locks, which is what a variable after file:// gives.
/// Nothing without a drive: callers on different drives would then lock in different folders.
std::optional<std::string> path_of_file_url(const std::string& authority, const std::string& path);

/// For an ASCII name. Each character that Windows forbids becomes the private one that stands in for it in
/// WSL and in Git's bash.
std::string with_stand_ins(std::string_view name);
std::string without_stand_ins(std::string_view name);

/// Why Windows would refuse a relative path with forward slashes, or take it for another. Nothing if it would
/// not.
std::optional<std::string> fault_of_path(std::string_view path);

}  // namespace holdfast::windows
