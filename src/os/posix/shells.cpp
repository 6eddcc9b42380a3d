#include "os/shells.h"

#include <filesystem>

#include "os/file.h"

namespace holdfast {
namespace {

bool escapes_next(std::string_view rest, char open_quote) {
  if (rest.size() < 2 || rest[0] != '\\' || open_quote == '\'') return false;
  return open_quote == 0 || rest[1] == '"' || rest[1] == '\\';
}

}  // namespace

const std::string_view runners_line_end = "\n";

const char* const advice_on_services = "To leave a service running, start it with `setsid`.";

std::string as_runner_reads(std::string bytes) { return bytes; }

Command in_system_shell(const std::string& line) { return {{"/bin/sh", "-c", line}}; }

std::string default_step_shell() { return is_program_on_path("bash") ? "bash -e {0}" : "sh -e {0}"; }

std::optional<std::vector<std::string>> split_command_line(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (open_quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (escapes_next(line.substr(at), open_quote)) {
      words.back() += line[++at];
    } else if (open_quote == 0 && (letter == '"' || letter == '\'')) {
      open_quote = letter;
    } else if (letter == open_quote) {
      open_quote = 0;
    } else {
      words.back() += letter;
    }
  }
  return open_quote == 0 ? std::optional(words) : std::nullopt;
}

std::string advice_on_starting(const std::string& program, std::error_code reason) {
  if (reason == std::errc::permission_denied) return "Check that it is a file, and executable (chmod +x).";
  if (reason != std::errc::no_such_file_or_directory)
    return "Check that it runs on this machine without Holdfast.";
  std::error_code unknown;
  if (program.find('/') != std::string::npos && std::filesystem::exists(program, unknown)) {
    return "The file exists, so check the interpreter on its #! line, and that its lines do not end in CRLF.";
  }
  if (program.find(' ') != std::string::npos) return "To run a line of shell, use -c 'COMMAND'.";
  return "Check its spelling and PATH.";
}

}  // namespace holdfast
