#include "once/files/shared_paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.h"
#include "os/paths.h"
#include "os/system.h"
#include "run/working_directory.h"

namespace holdfast {
namespace {

namespace fs = std::filesystem;

std::string without_final_slash(const fs::path& path) {
  return path.has_filename() || !path.has_relative_path() ? path.generic_string()
                                                          : path.parent_path().generic_string();
}

/// Brackets are the only escape on Windows, where a backslash separates folders.
bool is_unescaped(std::string_view text, std::size_t at) {
  return at == 0 || (text[at - 1] != '\\' && !(text[at - 1] == '[' && text.substr(at + 1).starts_with(']')));
}

/// Files such as $id.tsx and Outer$Inner.class are real, so only what is plainly a variable counts.
bool names_a_variable(std::string_view text) {
  const auto is_in_name = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  for (auto at = text.find('$'); at != text.npos; at = text.find('$', at + 1)) {
    if (!is_unescaped(text, at)) continue;
    const std::string_view rest = text.substr(at + 1);
    const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_in_name));
    const bool is_in_capitals =
        name.size() > 1 && std::isupper(static_cast<unsigned char>(name[0])) != 0 &&
        std::ranges::none_of(name, [](unsigned char byte) { return std::islower(byte); });
    const bool is_whole_part = (at == 0 || text[at - 1] == '/') && rest.substr(0, rest.find('/')) == name;
    if (rest.starts_with('{') || rest.starts_with('(') || (is_in_capitals && is_whole_part) ||
        (name.size() > 1 && environment(name)))
      return true;
  }
  return false;
}

bool lists_choices(std::string_view text) {
  const auto open = text.find('{');
  const auto close = text.find('}', open);
  return close != text.npos && is_unescaped(text, open) && text.find(',', open) < close;
}

void refuse_foreign_syntax(const std::string& line, std::string_view path) {
  const auto refuse = [&](const char* problem, const char* fix) {
    throw Error(Fault::usage, fmt::format("The path {} {}.", quote(line), problem), fix);
  };
  if (path.empty()) refuse("excludes nothing", "Write what to leave out after the !.");
  if (line.starts_with("- ")) refuse("starts with a list's dash", "Write one path a line, after `path: |`.");
  if (path.size() > 1 && path.find_first_of("\"'") == 0 && path.front() == path.back())
    refuse("is in quote marks", "Leave them out. Each line is taken as it stands.");
  if (names_a_variable(path)) {
    refuse("has a variable, which is not expanded here",
           "Write its value, or in a workflow ${{ env.NAME }}. For a $ that is part of a name, write [$].");
  }
  if (lists_choices(path))
    refuse("has a list in braces", "Write one path a line. For a { that is part of a name, write [{].");
}

fs::path with_home(std::string_view path) {
  if (path != "~" && !path.starts_with("~/")) return path;
  return home_folder().value_or("/").append(path.substr(1));
}

std::string relative_pattern(const std::string& line, const fs::path& directory) {
  const std::string with_slashes = with_forward_slashes(line);
  std::string_view path = with_slashes;
  bool excludes = false;
  for (; path.starts_with('!'); excludes = !excludes) path = trim(path.substr(1));
  refuse_foreign_syntax(line, path);
  const fs::path relative = (directory / with_home(path)).lexically_normal().lexically_relative(directory);
  if (relative.empty() || *relative.begin() == "..") {
    throw Error(Fault::usage,
                fmt::format("The path {} is outside the working directory {}.", quote(line),
                            quote(directory.string())),
                "Have the script put it there, or choose a working directory above it.");
  }
  const std::string text = without_final_slash(relative);
  const bool is_for_folders = path.ends_with('/') && (excludes || has_wildcard(text));
  return fmt::format("{}{}{}{}", excludes ? "!" : "", text.starts_with('!') ? "./" : "", text,
                     is_for_folders ? "/" : "");
}

}  // namespace

Error path_in_store(const std::string& name) {
  return {Fault::usage,
          fmt::format("The path {} leads into the store's folder, which is never shared.", quote(name)),
          "Leave it out, or keep the store somewhere else."};
}

SharedPaths::SharedPaths(std::string_view list, const std::string& directory)
    : directory_(without_final_slash(fs::absolute(directory).lexically_normal())) {
  require_working_directory(directory_);
  std::vector<std::string> texts;
  for (const std::string& line : split_list(list, "\r\n")) {
    if (!line.starts_with('#')) texts.push_back(relative_pattern(line, directory_));
  }
  selection_ = PathSelection(texts);
  if (trim(list).empty() || !std::ranges::all_of(selection_.patterns(), &PathPattern::excludes)) return;
  throw Error(Fault::usage, "The paths have only comments and exclusions, so nothing would be shared.",
              "Name what to share first, such as dist or `.`, and then what to leave out.");
}

void SharedPaths::leave_out_store(const std::string& folder) {
  store_ = StoreFolder(folder, directory_);
  for (const PathPattern& pattern : selection_.patterns()) {
    std::error_code failure;
    if (!pattern.excludes() &&
        store_.holds(fs::weakly_canonical(fs::path(directory_) / pattern.text(), failure).generic_string()))
      throw path_in_store(pattern.text());
  }
}

std::string SharedPaths::real_directory() const {
  std::error_code failure;
  const fs::path real = fs::canonical(directory_, failure);
  return ((failure ? fs::path(directory_) : real) / "").generic_string();
}

}  // namespace holdfast
