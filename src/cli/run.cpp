#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store.h"
#include "cli/waiting.h"
#include "os/system.h"
#include "run/exit_code.h"
#include "run/guarded_run.h"
#include "run/verdict.h"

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
  const Work work{command, {.grace = read_grace(invocation.options)}};
  LockStore store = open_store(invocation);

  Interrupts interrupts;
  auto result = acquire_or_exit_code(invocation, store, settings, interrupts);
  if (const int* code = std::get_if<int>(&result)) return *code;
  Hold& hold = std::get<Acquired>(result).hold;

  std::optional<Exit> exit;
  const int code = exit_code_of(invocation.log, [&] {
    exit = run_while_held(hold, work, interrupts, invocation.runtime);
    return exit->code;
  });
  const ReleaseWatch watch(hold.keys(), interrupts, invocation.runtime);
  const std::string fate = exit ? fate_after_loss(*exit, "command") : "";
  return finish_and_report(hold, exit ? work_end_of(*exit) : WorkEnd{}, invocation.log, fate).value_or(code);
}

}  // namespace holdfast
