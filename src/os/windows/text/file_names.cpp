#include "os/windows/text/file_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace holdfast::windows {
namespace {

constexpr std::string_view forbidden_characters = "<>:\"|?*\\";

/// U+F000 plus the character, in UTF-8.
std::string stand_in_for(char character) {
  const auto code = static_cast<unsigned char>(character);
  return {'\xEF', static_cast<char>(0x80U | code >> 6U), static_cast<char>(0x80U | (code & 0x3FU))};
}

/// A device's name stays one with any extension.
bool is_device(const std::string& name) {
  constexpr std::array<std::string_view, 6> devices{"con", "prn", "aux", "nul", "conin$", "conout$"};
  constexpr std::array<std::string_view, 12> port_numbers{"1", "2", "3", "4", "5", "6",
                                                          "7", "8", "9", "¹", "²", "³"};
  std::string stem = name.substr(0, name.find('.'));
  stem.erase(stem.find_last_not_of(' ') + 1);
  const bool is_port = stem.starts_with("com") || stem.starts_with("lpt");
  return is_port ? std::ranges::count(port_numbers, stem.substr(3)) > 0
                 : std::ranges::count(devices, stem) > 0;
}

std::optional<std::string> fault_of_name(const std::string& name) {
  const auto forbidden = std::ranges::find_if(name, [](char character) {
    return static_cast<unsigned char>(character) < ' ' ||
           forbidden_characters.find(character) != std::string_view::npos;
  });
  if (forbidden != name.end())
    return fmt::format("Windows allows no {} in a name", printable({&*forbidden, 1}));
  if (name.ends_with('.') || name.ends_with(' '))
    return "Windows drops a dot or a space from the end of a name";
  const std::string lower = to_lower(name);
  if (is_device(lower)) return fmt::format("Windows takes {} for a device", quote(name));
  // Only a pattern that spells out .git may lead into one.
  if (name != ".git" && (lower == ".git" || lower == "git~1"))
    return fmt::format("Windows takes {} for .git", quote(name));
  return std::nullopt;
}

}  // namespace

std::optional<std::string> path_of_file_url(const std::string& authority, const std::string& path) {
  auto parts = split((to_lower(authority) == "localhost" ? "" : authority) + "/" + path, "/\\");
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  if (parts.size() < 2) return std::nullopt;
  std::string& drive = parts.front();
  if (drive.size() != 2 || drive[1] != ':') return std::nullopt;
  if (drive[0] >= 'a' && drive[0] <= 'z') drive[0] = static_cast<char>(drive[0] - 'a' + 'A');
  if (drive[0] < 'A' || drive[0] > 'Z') return std::nullopt;
  return join(parts, "/");
}

std::string with_stand_ins(std::string_view name) {
  std::string held;
  for (const char character : name)
    held += forbidden_characters.find(character) == name.npos ? std::string(1, character)
                                                              : stand_in_for(character);
  return held;
}

std::string without_stand_ins(std::string_view name) {
  std::string meant(name);
  for (const char character : forbidden_characters) {
    const std::string stand_in = stand_in_for(character);
    for (auto at = meant.find(stand_in); at != meant.npos; at = meant.find(stand_in, at))
      meant.replace(at, stand_in.size(), 1, character);
  }
  return meant;
}

std::optional<std::string> fault_of_path(std::string_view path) {
  if (!is_utf8(path)) return "Windows holds only names that are valid UTF-8";
  for (const std::string& name : split(path, "/")) {
    if (auto fault = fault_of_name(name)) return fault;
  }
  return std::nullopt;
}

}  // namespace holdfast::windows
