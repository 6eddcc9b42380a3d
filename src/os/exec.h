#pragma once

#include "os/command.h"

namespace holdfast {

struct StartFailure {
  enum class Step { fork, enter_directory, execute };
  Step step;
  /// An `errno`.
  int error;
};

/// Turns this process, a forked child, into `command`, and returns only if that fails. The command has no
/// signal blocked, and gets the descriptors that Holdfast was started with but none that it opened.
StartFailure exec_command(const Command& command);

}  // namespace holdfast
