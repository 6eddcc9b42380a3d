#include "cli/program_name.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.h"
#include "os/file.h"
#include "os/paths.h"
#include "os/process_table.h"

namespace holdfast {
namespace {

constexpr std::size_t longest_program_name = 64;

bool is_plain_path(const std::string& word) {
  // Only Windows has a drive to leave out.
  const std::size_t drive = std::filesystem::path(force_utf8(word)).root_name().string().size();
  return std::ranges::all_of(with_forward_slashes(word.substr(drive)), [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter > 127 ||
           std::string_view("/._+-~").find(static_cast<char>(letter)) != std::string_view::npos;
  });
}

/// Empty unless the line is one command, and it takes no shell to tell where its program's name starts.
std::string program_of_line(std::string_view line) {
  if (trim(line).find_first_of(";&|\n") != std::string_view::npos) return {};
  for (const std::string& word : split_list(line, " \t")) {
    if (is_plain_path(word)) return word;
    const bool is_simple_assignment =
        word.find('=') != std::string::npos && word.find_first_of("\"'`\\(){}<>#") == std::string::npos;
    if (!is_simple_assignment) break;
  }
  return {};
}

}  // namespace

std::string program_name(const std::vector<std::string>& arguments, bool is_shell_line) {
  std::string path = is_shell_line ? program_of_line(arguments.back()) : "";
  if (path.empty()) path = arguments.front();
  // By a slip, the first argument may be VAR=value or a whole line.
  if (!is_plain_path(path) && !is_readable_file(path)) return {};
  return force_utf8(shorten(program_at(path), longest_program_name));
}

void name_process(Identity& identity, const Command& command, bool is_shell_line) {
  identity.program = program_name(command.arguments, is_shell_line);
  identity.process_id = own_process_id();
}

}  // namespace holdfast
