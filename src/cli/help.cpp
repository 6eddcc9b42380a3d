#include "cli/help.h"

#include <fmt/core.h>

#include "base/text.h"
#include "frontend/option_table.h"

namespace holdfast {
namespace {

constexpr std::string_view exit_codes = R"(Exit codes:
  the command's own, or 128 + a signal, if it ran under the lock throughout
  64  bad usage or input            76  the lock was lost, and the command stopped
  69  the store was not reached     77  access denied
  75  busy or timed out             78  the store is missing, unsafe or damaged
  126, 127  the command could not be started
)";

std::string indented(std::string_view lines) { return "  " + join(split(lines, "\n"), "\n  ") + "\n"; }

}  // namespace

std::string general_help() {
  std::string commands;
  std::string examples;
  for (const auto& command : command_table()) {
    commands += fmt::format("  {:<9}{}\n", command.name, command.summary);
    examples += indented(split(command.examples, "\n").front());
  }
  return fmt::format(
      "Holdfast lets one job at a time deploy, migrate or use a scarce resource.\n\n"
      "Usage: holdfast COMMAND [options]\n\nCommands:\n{}\nExamples:\n{}\n"
      "Locks are kept where --store or $HOLDFAST_STORE says, else in a local folder.\n"
      "`holdfast COMMAND --help` lists a command's options, and `holdfast --version` gives the "
      "version.\n\n{}",
      commands, examples, exit_codes);
}

std::string command_help(const CommandEntry& command) {
  std::string options;
  for (const Option& option : option_table()) {
    if ((option.takers & command.taker) == 0) continue;
    const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
    const std::string flag = fmt::format("{}--{} {}", letter, option.name, option.value);
    options += fmt::format("  {}\n      {}\n", trim(flag), option.help);
  }
  return fmt::format("{}\n\nUsage: holdfast {} {}\n\nOptions:\n{}\nExamples:\n{}\n{}", command.summary,
                     command.name, command.usage, options, indented(command.examples), exit_codes);
}

}  // namespace holdfast
