// How a system writes paths, and which names it can hold. Within Holdfast a path has forward slashes, which
// every system takes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace holdfast {

/// For a path from a person or from the system. Where a backslash is no separator, it stays.
std::string with_forward_slashes(std::string path);

/// A program's name, without its folder and without the extension that the system gives to every program.
std::string program_at(const std::string& path);

/// The full path that a file URL stands for, from what comes before and after its third slash. Throws a usage
/// error if it has none.
std::string path_of_file_url(const std::string& authority, const std::string& path);

/// The name under which a store's file is kept, and back. No two names share one.
std::string name_on_disk(const std::string& name);
std::string name_from_disk(const std::string& name);

/// The form in which a name is compared with an exclusion. On Windows that ignores letter case, as the
/// Actions of GitHub do.
std::string comparable_name(std::string name);

/// Why a file with that relative path cannot be made here, as a clause. Nothing if it can.
std::optional<std::string> why_path_cannot_be_held(std::string_view path);

}  // namespace holdfast
