// How people write and start commands on a system.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "os/command.h"

namespace holdfast {

/// Has the system's own shell run `line`, which is the last of the command's arguments.
Command in_system_shell(const std::string& line);

/// The `shell:` that GitHub's runner takes for a step that names none.
std::string default_step_shell();

/// What ends a line in the files that GitHub's runner writes and reads.
extern const std::string_view runners_line_end;

/// What the runner makes of the bytes that a step has written to one of those files.
std::string as_runner_reads(std::string bytes);

/// Takes a line without its line feed, and removes what is left of the runner's line end.
inline std::string_view without_runners_return(std::string_view line) {
  const std::string_view rest = runners_line_end.substr(0, runners_line_end.size() - 1);
  return line.ends_with(rest) ? line.substr(0, line.size() - rest.size()) : line;
}

/// By the system's rules for quote marks and backslashes, with nothing expanded. Nothing if a quote is left
/// open.
std::optional<std::vector<std::string>> split_command_line(std::string_view line);

/// What to do about a program that could not be started.
std::string advice_on_starting(const std::string& program, std::error_code reason);

/// How a command can start something that is to outlast it.
extern const char* const advice_on_services;

}  // namespace holdfast
