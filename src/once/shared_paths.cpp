#include "once/shared_paths.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace holdfast {
namespace {

namespace fs = std::filesystem;

std::string without_final_slash(const fs::path& path) {
  return path.has_filename() || !path.has_relative_path() ? path.string() : path.parent_path().string();
}

std::string relative_pattern(const std::string& given, const fs::path& directory) {
  if (given.starts_with('!') || given.starts_with("- ") || given.find("**") != given.npos) {
    throw Error(Fault::usage,
                fmt::format("The path {} has !, ** or a list's dash, which are not supported.", quote(given)),
                "Write one file or folder a line. A folder is shared with all that is in it, and * ? [] work "
                "as in a shell.");
  }
  const fs::path relative = (directory / given).lexically_normal().lexically_relative(directory);
  if (given.starts_with("~/") || relative.empty() || *relative.begin() == "..") {
    throw Error(Fault::usage,
                fmt::format("The path {} is outside the working directory {}.", quote(given),
                            quote(directory.string())),
                "Have the script put it there, or choose a working directory above it.");
  }
  return without_final_slash(relative);
}

std::string escaped_for_glob(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("\\*?[").find(byte) != text.npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

/// A checkout keeps its token in .git, and each job has its own, so only a pattern that spells it out has it.
bool is_in_unnamed_git(const fs::path& name, const fs::path& pattern) {
  auto given = pattern.begin();
  for (const fs::path& part : name) {
    const bool is_named = given != pattern.end() && *given == part;
    if (part == ".git" && !is_named) return true;
    if (given != pattern.end()) ++given;
  }
  return false;
}

/// A name such as [id].js means that file, if there is one.
std::vector<fs::path> matches_of(const std::string& pattern, const fs::path& directory) {
  if (fs::exists(fs::symlink_status(directory / pattern))) return {pattern};
  std::vector<fs::path> matches;
  glob_t found{};
  if (glob((escaped_for_glob(directory.string()) + "/" + pattern).c_str(), 0, nullptr, &found) == 0) {
    for (std::size_t index = 0; index < found.gl_pathc; ++index) {
      const fs::path match = fs::path(found.gl_pathv[index]).lexically_relative(directory);
      // The pattern .* matches these too.
      const auto is_dots = [](const fs::path& part) { return part == "." || part == ".."; };
      if (std::none_of(match.begin(), match.end(), is_dots) && !is_in_unnamed_git(match, pattern))
        matches.push_back(match);
    }
  }
  globfree(&found);
  if (!matches.empty()) return matches;
  throw Error(
      Fault::usage,
      fmt::format("The script left nothing at the path {} in {}.", quote(pattern), quote(directory.string())),
      "Check its spelling, and write one path a line.");
}

/// It could not be unpacked, since nothing is written through a link.
void refuse_linked_parents(const fs::path& name, const fs::path& directory) {
  for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path()) {
    if (!fs::is_symlink(directory / parent)) continue;
    throw Error(
        Fault::usage,
        fmt::format("The path {} leads through the link {}.", quote(name.string()), quote(parent.string())),
        "Copy the files to a real folder, and share that.");
  }
}

void add_tree(const fs::path& name, const fs::path& directory, std::set<std::string>& names) {
  refuse_linked_parents(name, directory);
  if (name != ".") names.insert(name);
  if (!fs::is_directory(fs::symlink_status(directory / name))) return;
  for (fs::recursive_directory_iterator entry(directory / name), end; entry != end; ++entry) {
    if (entry->path().filename() == ".git") {
      entry.disable_recursion_pending();
    } else {
      names.insert(entry->path().lexically_normal().lexically_relative(directory));
    }
  }
}

}  // namespace

SharedPaths::SharedPaths(std::string_view list, const std::string& directory)
    : directory_(without_final_slash(fs::absolute(directory).lexically_normal())) {
  if (std::error_code failure; !fs::is_directory(directory_, failure)) {
    throw Error(Fault::usage, fmt::format("The working directory {} does not exist.", quote(directory_)),
                "Check it out or create it in an earlier step.");
  }
  for (const std::string& line : split_list(list, "\r\n"))
    patterns_.push_back(relative_pattern(line, directory_));
}

std::vector<std::string> SharedPaths::expand() const {
  std::set<std::string> names;
  try {
    for (const std::string& pattern : patterns_) {
      for (const fs::path& match : matches_of(pattern, directory_)) add_tree(match, directory_, names);
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(Fault::usage, fmt::format("Could not list the files to share: {}.", printable(error.what())),
                "Make them readable to this user.");
  }
  return {names.begin(), names.end()};
}

bool SharedPaths::covers(const std::string& name) const {
  return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    if (is_in_unnamed_git(name, pattern)) return false;
    return pattern == "." || (name + "/").starts_with(pattern + "/") ||
           fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  });
}

}  // namespace holdfast
