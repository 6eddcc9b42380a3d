#include "os/windows/program_search.h"

#include <filesystem>

#include "base/text.h"
#include "os/paths.h"
#include "os/system.h"
#include "os/windows/win32.h"

namespace holdfast {
namespace {

bool can_be_started(const std::string& path) {
  const std::string name = to_lower(path);
  return name.ends_with(".exe") || name.ends_with(".com") || is_batch_file(name);
}

/// The system drops final dots and spaces, so only the name that it ends up with tells a batch file.
std::optional<std::string> existing_file(const std::filesystem::path& path) {
  const std::wstring full = filled_text(
      [&](wchar_t* room, DWORD size) { return GetFullPathNameW(path.c_str(), size, room, nullptr); });
  const DWORD attributes = GetFileAttributesW(full.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return std::nullopt;
  return narrow(full);
}

/// npm and others put a shell script with no extension beside the batch file of the same name.
std::optional<std::string> program_named(const std::filesystem::path& path) {
  if (auto itself = existing_file(path); itself && can_be_started(*itself)) return itself;
  for (const std::string& extension :
       split_list(environment("PATHEXT").value_or(".COM;.EXE;.BAT;.CMD"), ";")) {
    if (!can_be_started(extension)) continue;
    if (auto found = existing_file(path.native() + widen(to_lower(extension)))) return found;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_program(const Command& command) {
  const std::filesystem::path directory = widen(command.directory.value_or(""));
  const std::filesystem::path name = widen(command.arguments.at(0));
  if (name.has_parent_path()) {
    if (auto found = program_named(directory / name)) return found;
    return existing_file(directory / name);
  }
  for (std::string folder : split_list(environment("PATH").value_or(""), ";")) {
    std::erase(folder, '"');
    if (auto found = program_named(directory / widen(folder) / name)) return found;
  }
  return std::nullopt;
}

bool is_batch_file(const std::string& path) {
  const std::string name = to_lower(path);
  return name.ends_with(".cmd") || name.ends_with(".bat");
}

bool is_cygwin_program(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(widen(path)).parent_path();
  if (existing_file(folder / "msys-2.0.dll") || existing_file(folder / "cygwin1.dll")) return true;
  // The shells in Git's own bin folder only pass their line on to such a program.
  const std::string name = to_lower(program_at(path));
  return (name == "bash" || name == "sh") && existing_file(folder / "../usr/bin/msys-2.0.dll");
}

std::string cmd_path() { return narrow(filled_text(GetSystemDirectoryW)) + "\\cmd.exe"; }

}  // namespace holdfast
