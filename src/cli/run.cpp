#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/waiting.h"
#include "os/system.h"
#include "run/exit_code.h"
#include "run/guarded_run.h"

namespace holdfast {
namespace {

Command command_to_run(const Invocation& invocation) {
  const auto script = invocation.options.verbatim("command");
  const bool has_arguments = !invocation.command.empty();
  if (script && has_arguments)
    throw Error(Fault::usage, "Both -c and a command after -- were given.", "Keep one of them.");
  if (script) return {{environment("SHELL").value_or("/bin/sh"), "-c", *script}};
  if (has_arguments) return {invocation.command};
  throw Error(Fault::usage, "No command was given to run.",
              "Put -- before it, as in: holdfast run deploy -- ./deploy.sh");
}

std::vector<std::string> names_to_lock(const Invocation& invocation, const Command& command) {
  const Options& options = invocation.options;
  if (!invocation.operands.empty()) {
    refuse_lists_as_names(invocation.operands, options);
    return invocation.operands;
  }
  if (const auto name = name_of_advisory_key(options)) return {*name};
  const std::string former_default = options.has("command")
                                         ? join(split_list(command.arguments.back(), "\r\n"), " ")
                                         : command.arguments.front();
  throw Error(Fault::usage,
              "No lock name was given. Callers exclude each other only if they give the same name.",
              fmt::format("Name what the lock protects, as in: holdfast run deploy -- ./deploy.sh. Before "
                          "version 2 the name would have been {}.",
                          quote(former_default)));
}

}  // namespace

int run_command(const Invocation& invocation) {
  const Command command = command_to_run(invocation);
  return run_under_names(invocation, command, names_to_lock(invocation, command));
}

int run_under_names(const Invocation& invocation, const Command& command,
                    const std::vector<std::string>& names) {
  const LockSettings settings = read_lock_settings(invocation.options, names, HoldKind::watched);
  LockStore store = open_store(invocation.options, invocation.runtime);

  EndSignals signals;
  auto result = acquire_or_exit_code(invocation, store, settings, signals);
  if (const int* code = std::get_if<int>(&result)) return *code;
  Hold& hold = std::get<Acquired>(result).hold;

  const int code = exit_code_of(invocation.log, [&] {
    const RunResult run = run_while_held(hold, command, signals, {}, invocation.runtime);
    if (!run.loss) return run.exit_code;
    invocation.log.error(loss_message(hold.keys(), *run.loss) + " The command was stopped.");
    return exit_code::lost;
  });
  try {
    const ReleaseOutcome outcome = hold.release();
    if (outcome == ReleaseOutcome::not_held && code != exit_code::lost) {
      invocation.log.warning(
          fmt::format("The lock {} was released or unlocked by someone else before the command ended.",
                      quote_names(hold.keys())));
    }
  } catch (const Error& error) {
    // The command's own result matters more, and the lock frees itself.
    invocation.log.warning(error.what());
  }
  return code;
}

}  // namespace holdfast
