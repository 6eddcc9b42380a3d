#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/command.h"

namespace holdfast {

/// How a script's file is run.
struct Shell {
  /// In these, `{0}` stands for the file.
  std::vector<std::string> arguments;
  std::string extension;
  /// Put around the script.
  std::string before;
  std::string after;
};

/// What `shell:` means on a `run:` step, also when it is left out. Throws a usage error for anything else.
Shell resolve_shell(const std::optional<std::string>& shell);

/// A command that sees what a `run:` step would: none of an Action's token, inputs or state.
Command step_command(std::vector<std::string> arguments);

/// A script in a private file, which lasts as long as this does.
class Script {
public:
  Script(std::string_view text, Shell shell);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  [[nodiscard]] Command command() const;

private:
  Shell shell_;
  std::string path_;
};

}  // namespace holdfast
