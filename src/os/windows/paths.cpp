#include "os/paths.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "os/shell_pattern.h"
#include "os/windows/text/file_names.h"
#include "os/windows/text/wildcards.h"
#include "os/windows/win32.h"

namespace holdfast {

std::string with_forward_slashes(std::string path) {
  std::ranges::replace(path, '\\', '/');
  return path;
}

std::string program_at(const std::string& path) {
  constexpr std::string_view extension = ".exe";
  std::string name = path.substr(path.find_last_of("/\\") + 1);
  if (to_lower(name).ends_with(extension)) name.resize(name.size() - extension.size());
  return name;
}

std::string path_of_file_url(const std::string& authority, const std::string& path) {
  if (auto full = windows::path_of_file_url(authority, path)) return std::move(*full);
  throw Error(Fault::usage, "A file store needs the full path of a folder on this machine, with its drive.",
              "Write it as in file:///C:/locks. In PowerShell, \"file://$PWD/locks\" works.");
}

std::string name_on_disk(const std::string& name) { return windows::with_stand_ins(name); }

std::string name_from_disk(const std::string& name) { return windows::without_stand_ins(name); }

// NOLINTNEXTLINE(performance-unnecessary-value-param): other systems give it back.
std::string comparable_name(std::string name) {
  std::wstring wide = widen(name);
  CharLowerW(wide.data());
  return narrow(wide);
}

std::optional<std::string> why_path_cannot_be_held(std::string_view path) {
  return windows::fault_of_path(path);
}

bool matches_shell_pattern(const std::string& pattern, const std::string& name) {
  return windows::matches_wildcards(pattern, name);
}

}  // namespace holdfast
