#pragma once

#include <optional>
#include <string>

#include "os/command.h"

namespace holdfast {

/// The full path of the command's program. It is looked for on PATH with each extension in PATHEXT that can
/// be started. As on Unix and in PowerShell, a file in the working directory has to be named by a path.
std::optional<std::string> find_program(const Command& command);

bool is_batch_file(const std::string& path);

/// Whether it is one of the programs of Git's bash, MSYS2 or Cygwin.
bool is_cygwin_program(const std::string& path);

/// The full path of the system's cmd.
std::string cmd_path();

}  // namespace holdfast
