#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/command.h"
#include "os/temporary_file.h"

namespace holdfast {

/// How a script's file is run.
struct Shell {
  /// The command and its arguments, in which `{0}` stands for the script's file.
  std::vector<std::string> arguments;
  /// As in `Command`.
  std::string written_arguments;
  std::string extension;
  /// Text that is written to the file before and after the script.
  std::string before;
  std::string after;
};

/// What `shell:` means on a `run:` step, also when it is left out. Throws a usage error for anything else.
Shell resolve_shell(const std::optional<std::string>& shell);

/// A script in a private file, which is removed when this object is destroyed.
class Script {
public:
  Script(std::string_view text, Shell shell);

  /// The script gets the environment of a `run:` step, which has neither the Action's token nor its `inputs`.
  [[nodiscard]] Command command(const std::vector<std::string_view>& inputs) const;

private:
  Shell shell_;
  TemporaryFile file_;
};

}  // namespace holdfast
