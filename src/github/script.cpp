#include "github/script.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "os/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::string_view script_placeholder = "{0}";

bool is_on_path(const std::string& program) {
  return std::ranges::any_of(split_list(environment("PATH").value_or(""), ":"),
                             [&](const std::string& folder) {
                               return access(fmt::format("{}/{}", folder, program).c_str(), X_OK) == 0;
                             });
}

/// Splits at blanks outside double quotes, as the runner does.
std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char byte : line) {
    if (byte == '"') {
      quoted = !quoted;
    } else if (quoted || (byte != ' ' && byte != '\t')) {
      words.back() += byte;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

std::string shell_command_line(const std::optional<std::string>& shell) {
  if (!shell) return is_on_path("bash") ? "bash -e {0}" : "sh -e {0}";
  const std::string name = to_lower(*shell);
  if (name == "bash") return "bash --noprofile --norc -e -o pipefail {0}";
  if (name == "sh") return "sh -e {0}";
  if (name == "python") return "python {0}";
  if (name == "pwsh") return "pwsh -command \". '{0}'\"";
  if (shell->find(script_placeholder) != std::string::npos) return *shell;
  throw Error(
      Fault::usage, fmt::format("`shell` is {}.", quote(*shell)),
      "Write bash, sh, python or pwsh, or a command with {0} for the script's file, such as `perl {0}`.");
}

}  // namespace

Shell resolve_shell(const std::optional<std::string>& shell) {
  Shell resolved{.arguments = shell_words(shell_command_line(shell))};
  const std::string& program = resolved.arguments.front();
  if (program == "bash" || program == "sh") resolved.extension = ".sh";
  if (program == "python") resolved.extension = ".py";
  if (program == "pwsh") {
    resolved.extension = ".ps1";
    resolved.before = "$ErrorActionPreference = 'stop'\n";
    resolved.after = "\nif (Test-Path -LiteralPath variable:\\LASTEXITCODE) { exit $LASTEXITCODE }";
  }
  return resolved;
}

Command step_command(std::vector<std::string> arguments) {
  Command command{.arguments = std::move(arguments)};
  command.environment["ACTIONS_RUNTIME_TOKEN"] = std::nullopt;
  command.environment["GITHUB_STATE"] = std::nullopt;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable(*entry);
    if (variable.starts_with("INPUT_") || variable.starts_with("STATE_")) {
      command.environment[std::string(variable.substr(0, variable.find('=')))] = std::nullopt;
    }
  }
  return command;
}

Script::Script(std::string_view text, Shell shell)
    : shell_(std::move(shell)),
      path_(fmt::format("{}/holdfast-XXXXXX{}", environment("RUNNER_TEMP").value_or("/tmp"),
                        shell_.extension)) {
  const Descriptor file(mkostemps(path_.data(), static_cast<int>(shell_.extension.size()), O_CLOEXEC));
  if (!file || !write_all(file.get(), fmt::format("{}{}{}\n", shell_.before, text, shell_.after))) {
    throw system_failure(Fault::unusable, fmt::format("write the script to {}", quote(path_)),
                         "Check that the runner's temporary folder exists and has space.");
  }
}

Script::~Script() { unlink(path_.c_str()); }

Command Script::command() const {
  std::vector<std::string> arguments = shell_.arguments;
  for (std::string& argument : arguments) {
    for (std::size_t at = 0; (at = argument.find(script_placeholder, at)) != std::string::npos;
         at += path_.size()) {
      argument.replace(at, script_placeholder.size(), path_);
    }
  }
  return step_command(std::move(arguments));
}

}  // namespace holdfast
