#include "cli/completions.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/command_table.h"

namespace holdfast {
namespace {

/// One word to zsh and to fish.
std::string single_quoted(std::string_view text) { return "'" + join(split(text, "'"), "'\\''") + "'"; }

std::string zsh_option(const Option& option) {
  const auto help = join(split(option.help, "]"), "\\]");
  const bool valued = !option.value.empty();
  const auto rest = valued ? fmt::format("[{}]:{}:_default", help, option.value) : fmt::format("[{}]", help);
  auto words = single_quoted(fmt::format("--{}{}{}", option.name, valued ? "=" : "", rest));
  if (option.letter != 0) words += " " + single_quoted(fmt::format("-{}{}", option.letter, rest));
  return words;
}

std::string fish_option(const CommandEntry& command, const Option& option) {
  return fmt::format("complete -c holdfast -n '__holdfast_in {}' -l {}{}{} -d {}\n", command.name,
                     option.name, option.letter != 0 ? fmt::format(" -s {}", option.letter) : "",
                     option.value.empty() ? "" : " -r", single_quoted(option.help));
}

}  // namespace

std::string bash_completions() {
  std::string commands;
  std::string cases;
  for (const auto& command : command_table()) {
    commands += fmt::format("{} ", command.name);
    cases += fmt::format("      {}) words='", command.name);
    for (const Option& option : options_of(command)) cases += fmt::format("--{} ", option.name);
    cases += "--help' ;;\n";
  }
  return fmt::format(R"sh(_holdfast() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* && " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _holdfast holdfast
)sh",
                     commands, cases);
}

std::string zsh_completions() {
  std::string commands;
  std::string cases;
  for (const auto& command : command_table()) {
    commands += fmt::format("  {}\n", single_quoted(fmt::format("{}:{}", command.name, command.summary)));
    cases += fmt::format("  {}) _arguments -S \\\n", command.name);
    for (const Option& option : options_of(command)) cases += fmt::format("    {} \\\n", zsh_option(option));
    cases += "    '*: :_default' ;;\n";
  }
  return fmt::format(R"sh(#compdef holdfast
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     commands, cases);
}

std::string fish_completions() {
  std::string script = R"sh(function __holdfast_in
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]; and not contains -- -- $words
end
)sh";
  for (const auto& command : command_table()) {
    script += fmt::format("complete -c holdfast -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          single_quoted(command.summary));
    for (const Option& option : options_of(command)) script += fish_option(command, option);
  }
  return script;
}

}  // namespace holdfast
