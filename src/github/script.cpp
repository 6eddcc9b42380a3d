#include "github/script.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/quoted_words.h"
#include "base/text.h"
#include "github/step_io.h"
#include "os/shells.h"

namespace holdfast {
namespace {

constexpr std::string_view script_placeholder = "{0}";

/// The runner reads `shell` as a format string, in which a doubled brace stands for one. It refuses other
/// braces, which are kept here, so that ${A:-${B}} stays whole.
std::string with_script_path(std::string_view word, const std::string& path) {
  std::string filled;
  int open_braces = 0;
  while (!word.empty()) {
    if (word.starts_with(script_placeholder)) {
      filled += path;
      word.remove_prefix(script_placeholder.size());
      continue;
    }
    const bool doubled = word.starts_with("{{") || (open_braces == 0 && word.starts_with("}}"));
    if (!doubled && word.front() == '{') ++open_braces;
    if (open_braces > 0 && word.front() == '}') --open_braces;
    filled += word.front();
    word.remove_prefix(doubled ? 2 : 1);
  }
  return filled;
}

std::string shell_command_line(const std::string& shell) {
  const std::string name = to_lower(shell);
  if (name == "bash") return "bash --noprofile --norc -e -o pipefail {0}";
  if (name == "sh") return "sh -e {0}";
  if (name == "python") return "python {0}";
  if (name == "pwsh" || name == "powershell") return name + " -command \". '{0}'\"";
  if (name == "cmd") return R"(cmd /D /E:ON /V:OFF /S /C "CALL "{0}"")";
  if (shell.find(script_placeholder) != std::string::npos) return shell;
  throw Error(Fault::usage, fmt::format("`shell` is {}.", quote(shell)),
              "Write bash, sh, python, pwsh, powershell or cmd, or a command with {0} for the script's file, "
              "such as `perl {0}`.");
}

std::string with_runners_line_ends(std::string_view text) {
  auto lines = split(text, "\n");
  for (std::string& line : lines) line = without_runners_return(line);
  return join(lines, runners_line_end);
}

}  // namespace

Shell resolve_shell(const std::optional<std::string>& shell) {
  const std::string line = shell_command_line(shell ? *shell : default_step_shell());
  Shell resolved{.arguments = shell_words(line), .written_arguments = line.substr(line.find(' ') + 1)};
  const std::string program = to_lower(resolved.arguments.front());
  if (program == "bash" || program == "sh") resolved.extension = ".sh";
  if (program == "python") resolved.extension = ".py";
  if (program == "cmd") {
    resolved.extension = ".cmd";
    resolved.before = "@echo off\n";
  }
  if (program == "pwsh" || program == "powershell") {
    resolved.extension = ".ps1";
    resolved.before = "$ErrorActionPreference = 'stop'\n";
    resolved.after = "\nif (Test-Path -LiteralPath variable:\\LASTEXITCODE) { exit $LASTEXITCODE }";
  }
  return resolved;
}

Script::Script(std::string_view text, Shell shell)
    : shell_(std::move(shell)),
      file_({.prefix = "holdfast-",
             .extension = shell_.extension,
             .content = with_runners_line_ends(fmt::format("{}{}{}\n", shell_.before, text, shell_.after)),
             .action = "write the script to"}) {}

// The STATE_ variables need not be removed. The runner sets them only for the post stage, which runs no
// script.
Command Script::command(const std::vector<std::string_view>& inputs) const {
  Command command{.environment = {{"ACTIONS_RUNTIME_TOKEN", std::nullopt}, {"GITHUB_STATE", std::nullopt}}};
  for (const std::string& word : shell_.arguments)
    command.arguments.push_back(with_script_path(word, file_.path()));
  command.written_arguments = with_script_path(shell_.written_arguments, file_.path());
  for (const std::string_view input : inputs) command.environment[input_variable(input)] = std::nullopt;
  return command;
}

}  // namespace holdfast
