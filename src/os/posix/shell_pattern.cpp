#include "os/shell_pattern.h"

#include <fnmatch.h>
#include <glob.h>

#include <algorithm>
#include <memory>

namespace holdfast {
namespace {

std::string escaped_for_glob(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (std::string_view("\\*?[").find(byte) != text.npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

}  // namespace

std::vector<std::filesystem::path> expand_shell_pattern(const std::string& pattern,
                                                        const std::filesystem::path& folder) {
  glob_t found{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&found, globfree);
  if (glob((escaped_for_glob(folder.string()) + "/" + pattern).c_str(), 0, nullptr, &found) != 0) return {};
  // glob gives both of these for the pattern `.*`.
  const auto is_dots = [](const std::filesystem::path& part) { return part == "." || part == ".."; };
  std::vector<std::filesystem::path> matches;
  for (std::size_t index = 0; index < found.gl_pathc; ++index) {
    auto match = std::filesystem::path(found.gl_pathv[index]).lexically_relative(folder);
    if (std::none_of(match.begin(), match.end(), is_dots)) matches.push_back(std::move(match));
  }
  return matches;
}

bool matches_shell_pattern(const std::string& pattern, const std::string& path) {
  return fnmatch(pattern.c_str(), path.c_str(), FNM_PATHNAME) == 0;
}

}  // namespace holdfast
