#include "once/shared_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "os/shell_pattern.h"
#include "stores/file/store.h"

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

/// Whether `name` lies in a .git that `pattern` does not spell out. Such a folder is not shared, because a
/// checkout keeps its job's token there.
bool is_in_unnamed_git(const fs::path& name, const fs::path& pattern) {
  auto given = pattern.begin();
  for (const fs::path& part : name) {
    const bool is_named = given != pattern.end() && *given == part;
    if (part == ".git" && !is_named) return true;
    if (given != pattern.end()) ++given;
  }
  return false;
}

/// If a file has exactly the name of the pattern, such as [id].js, then the pattern means that file.
std::vector<fs::path> matches_of(const std::string& pattern, const fs::path& directory) {
  if (fs::exists(fs::symlink_status(directory / pattern))) return {pattern};
  std::vector<fs::path> matches = expand_shell_pattern(pattern, directory);
  std::erase_if(matches, [&](const fs::path& match) { return is_in_unnamed_git(match, pattern); });
  if (!matches.empty()) return matches;
  throw Error(
      Fault::usage,
      fmt::format("The script left nothing at the path {} in {}.", quote(pattern), quote(directory.string())),
      "Check its spelling, and write one path a line.");
}

/// A path that leads through a link is refused, because other jobs would refuse to unpack it.
void refuse_linked_parents(const fs::path& name, const fs::path& directory) {
  for (fs::path parent = name.parent_path(); !parent.empty(); parent = parent.parent_path()) {
    if (!fs::is_symlink(directory / parent)) continue;
    throw Error(
        Fault::usage,
        fmt::format("The path {} leads through the link {}.", quote(name.string()), quote(parent.string())),
        "Share the link itself, which gives the files that it leads to, or copy them to a real folder.");
  }
}

/// Returns whichever of `name` and its parent folders `pattern` matches, if there is one.
std::optional<std::string> root_under(const std::string& pattern, const std::string& name) {
  if (is_in_unnamed_git(name, pattern)) return std::nullopt;
  if (pattern == "." || (name + "/").starts_with(pattern + "/")) return pattern;
  std::vector<std::string> parts = split(name, "/");
  parts.resize(std::min<std::size_t>(parts.size(), std::ranges::count(pattern, '/') + 1));
  std::string root = join(parts, "/");
  if (!matches_shell_pattern(pattern, root)) return std::nullopt;
  return root;
}

Error path_in_store(const std::string& name) {
  return {Fault::usage,
          fmt::format("The path {} leads into the store's folder, which is never shared.", quote(name)),
          "Leave it out, or keep the store somewhere else."};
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

void SharedPaths::leave_out_store(const std::string& folder) {
  store_ = StoreFolder(folder, directory_);
  for (const std::string& pattern : patterns_) {
    std::error_code failure;
    if (store_.holds(fs::weakly_canonical(fs::path(directory_) / pattern, failure)))
      throw path_in_store(pattern);
  }
}

SharedEntries SharedPaths::expand() const {
  SharedEntries entries;
  try {
    const fs::path real_directory = fs::canonical(directory_);
    std::vector<std::pair<std::string, bool>> links;
    for (const std::string& pattern : patterns_) {
      for (const fs::path& match : matches_of(pattern, directory_)) {
        refuse_linked_parents(match, directory_);
        const fs::path source = match == "." ? real_directory : real_directory / match;
        add_tree(match, source, false, entries);
        if (fs::is_symlink(source)) links.emplace_back(match, match == pattern);
      }
    }
    for (const auto& [name, is_named] : links) follow_link(name, is_named, entries);
  } catch (const fs::filesystem_error& error) {
    throw Error(Fault::usage, fmt::format("Could not list the files to share: {}.", printable(error.what())),
                "Make them readable to this user.");
  }
  return entries;
}

/// `source` leads through no link, so neither does anything that is found below it.
void SharedPaths::add_tree(const std::string& name, const fs::path& source, bool behind_link,
                           SharedEntries& entries) const {
  const bool is_folder = fs::is_directory(fs::symlink_status(source));
  if (store_.holds(source) || (!is_folder && is_store_file_name(source.filename().string()))) return;
  if (name != ".") entries[name] = {source, behind_link};
  if (!is_folder) return;
  for (const fs::path& child : fs::directory_iterator(source)) {
    if (child.filename() != ".git")
      add_tree((name / child.filename()).lexically_normal(), child, behind_link, entries);
  }
}

/// In another job the link would lead nowhere, so the files that it leads to are shared under the link's
/// name.
void SharedPaths::follow_link(const std::string& name, bool is_named, SharedEntries& entries) const {
  const fs::path link = fs::path(directory_) / name;
  // The pattern lib/* matches both libz.so and the libz.so.1 that it leads to, so that link can stay one.
  const fs::path written_target = fs::path(name).parent_path() / fs::read_symlink(link);
  if (!is_named && entries.contains(without_final_slash(written_target.lexically_normal()))) return;

  std::error_code failure;
  const fs::path target = fs::canonical(link, failure);
  if (failure) {
    throw Error(Fault::usage, fmt::format("The path {} is a link that leads nowhere.", quote(name)),
                "Have the script make what it points to, or leave it out of the paths.");
  }
  if (is_named && store_.holds(target)) throw path_in_store(name);
  entries.erase(name);
  add_tree(name, target, true, entries);
}

std::map<std::string, std::string> SharedPaths::roots_of(const std::string& name) const {
  std::map<std::string, std::string> roots;
  for (const std::string& pattern : patterns_) {
    if (auto root = root_under(pattern, name)) roots[pattern] = std::move(*root);
  }
  return roots;
}

bool SharedPaths::belongs_to_a_store(const std::string& name, bool is_folder) const {
  const fs::path path = fs::path(directory_) / name;
  // A folder may have the name of a record, but it must not replace a record that is there.
  std::error_code failure;
  const bool is_a_file = !is_folder || fs::is_regular_file(path, failure);
  return (is_a_file && is_store_file_name(path.filename().string())) || store_.is_changed_by_writing(path);
}

std::optional<std::string> SharedPaths::first_beyond(const std::vector<std::string>& shared) const {
  for (const std::string& own : patterns_) {
    const auto takes_it_in = [&](const std::string& theirs) {
      return theirs == own || theirs == "." || (own != "." && root_under(theirs, own));
    };
    if (std::ranges::none_of(shared, takes_it_in)) return own;
  }
  return std::nullopt;
}

}  // namespace holdfast
