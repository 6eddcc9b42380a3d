#include "cli/command_to_run.h"

#include "base/error.h"
#include "os/shells.h"
#include "os/system.h"

namespace holdfast {

Command command_to_run(const Invocation& invocation) {
  const auto script = invocation.options.verbatim("command");
  const bool has_arguments = !invocation.command.empty();
  if (script && has_arguments)
    throw Error(Fault::usage, "Both -c and a command after -- were given.", "Keep one of them.");
  if (script) {
    const auto shell = environment("SHELL");
    return shell ? Command{{*shell, "-c", *script}} : in_system_shell(*script);
  }
  if (has_arguments) return {invocation.command};
  throw Error(Fault::usage, "No command was given to run.",
              "Put -- before it, as in: holdfast run deploy -- ./deploy.sh");
}

}  // namespace holdfast
