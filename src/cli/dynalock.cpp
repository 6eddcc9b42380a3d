#include "cli/dynalock.h"

#include "base/text.h"
#include "cli/command_line.h"
#include "cli/terminal_log.h"

namespace holdfast {
namespace {

constexpr int dynalock_usage_code = 255;

/// Ruby's `system` takes a lone argument for a command line.
bool is_shell_line(const std::vector<std::string>& command) {
  return command.size() == 1 &&
         command.front().find_first_of(" \t\n*?{}[]<>()~&|\\$;'`\"#") != std::string::npos;
}

}  // namespace

bool is_called_dynalock(std::string_view program) { return split(program, "/").back() == "dynalock"; }

int run_dynalock(const std::vector<std::string>& command) {
  if (command.empty()) {
    TerminalLog().error("No command was given to run.\n  Usage: dynalock COMMAND [ARG...]");
    return dynalock_usage_code;
  }
  // HOLDFAST_STORE is ignored, since the old program would not follow it. Quiet, since cron mails any output.
  std::vector<std::string> arguments{"run",
                                     "--store=dynamodb://locks?protocol=both",
                                     "--lease=10s",
                                     "--nonblock",
                                     "--conflict-exit-code=253",
                                     "--quiet"};
  if (is_shell_line(command)) {
    arguments.insert(arguments.end(), {command.front(), "--", "/bin/sh", "-c"});
  } else {
    arguments.emplace_back("--");
  }
  arguments.insert(arguments.end(), command.begin(), command.end());
  return run_command_line(std::move(arguments));
}

}  // namespace holdfast
