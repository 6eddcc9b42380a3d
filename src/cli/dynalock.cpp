#include "cli/dynalock.h"

#include "cli/command_line.h"
#include "os/paths.h"
#include "os/shells.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr int dynalock_usage_code = 255;

/// HOLDFAST_STORE is ignored, since the old program would not follow it. Quiet, since cron mails any output.
constexpr std::pair<const char*, const char*> dynalock_options[] = {
    {"store", "dynamodb://locks?protocol=both"},
    {"lease", "10s"},
    {"nonblock", "true"},
    {"conflict-exit-code", "253"},
    {"quiet", "true"}};

/// Ruby's `system` takes a lone argument for a command line.
bool is_shell_line(const std::vector<std::string>& command) {
  return command.size() == 1 &&
         command.front().find_first_of(" \t\n*?{}[]<>()~&|\\$;'`\"#") != std::string::npos;
}

}  // namespace

bool is_called_dynalock(std::string_view program) { return program_at(std::string(program)) == "dynalock"; }

int run_dynalock(const std::vector<std::string>& command) {
  if (command.empty()) {
    TerminalLog().error("No command was given to run.\n  Usage: dynalock COMMAND [ARG...]");
    return dynalock_usage_code;
  }
  return run_at_terminal([&](TerminalLog& log) {
    Invocation invocation{.options = Options(flag_style), .log = log, .runtime = real_runtime(log)};
    const Command work = is_shell_line(command) ? in_system_shell(command.front()) : Command{command};
    for (const auto& [name, value] : dynalock_options) invocation.options.set(name, value);
    choose_log_level(invocation);
    // The command's first word, so that its arguments do not make it another lock.
    return run_under_names(invocation, work, {command.front()});
  });
}

}  // namespace holdfast
