#include "os/shells.h"

#include <fmt/core.h>

#include "base/quoted_words.h"
#include "base/text.h"
#include "os/file.h"
#include "os/windows/program_search.h"
#include "os/windows/win32.h"

namespace holdfast {

const std::string_view runners_line_end = "\r\n";

const char* const advice_on_services =
    "To leave a service running, give it a console of its own, as with `Start-Process` or with `start` and "
    "no /B.";

// Windows PowerShell starts a file with a byte order mark, and its >> writes UTF-16.
std::string as_runner_reads(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (!bytes.starts_with("\xFF\xFE")) return bytes;
  std::wstring text(bytes.size() / sizeof(wchar_t), L'\0');
  bytes.copy(reinterpret_cast<char*>(text.data()), text.size() * sizeof(wchar_t));
  return narrow(text.substr(1));
}

Command in_system_shell(const std::string& line) {
  return {.arguments = {cmd_path(), "/D", "/S", "/C", line}, .written_arguments = "/D /S /C \"" + line + '"'};
}

std::string default_step_shell() { return is_program_on_path("pwsh") ? "pwsh" : "powershell"; }

std::optional<std::vector<std::string>> split_command_line(std::string_view line) {
  // A word that is added after an open quote does not stand alone.
  auto words = shell_words(std::string(line) + " .");
  if (words.back() != ".") return std::nullopt;
  words.pop_back();
  return words;
}

std::string advice_on_starting(const std::string& program, std::error_code reason) {
  if (reason == std::errc::invalid_argument) {
    return "It is a batch file, and cmd could make a command of a path or an argument that has \", % or a "
           "line "
           "break. Pass such text in a variable, or run the program that the batch file starts.";
  }
  if (to_lower(program).ends_with(".ps1")) return fmt::format("Write: pwsh -File {}", printable(program));
  if (reason == std::errc::executable_format_error)
    return "Windows starts only .exe, .com, .cmd and .bat files. Put the interpreter before it, such as "
           "bash.";
  if (reason != std::errc::no_such_file_or_directory)
    return "Check that it runs on this machine without Holdfast.";
  if (find_program({{"./" + program}}))
    return fmt::format("For the one in this folder, write .\\{}.", printable(program));
  return "Check its spelling and PATH. To run a line of cmd, or one of its own commands such as echo, use -c "
         "\"COMMAND\".";
}

}  // namespace holdfast
