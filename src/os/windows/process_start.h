// A function that fails leaves the reason in `errno`.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "os/command.h"
#include "os/windows/win32.h"

namespace holdfast {

struct ProcessPlan {
  /// It inherits nothing but these and its streams, and finds these under the same values.
  std::vector<HANDLE> inherited;
  std::array<HANDLE, 3> streams{GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                                GetStdHandle(STD_ERROR_HANDLE)};
  DWORD flags = 0;
  /// It is in this job from its first moment.
  HANDLE job = nullptr;
  /// The file to run, if the command's first argument is only what the process is to be called.
  std::optional<std::string> executable;
};

struct StartedProcess {
  Handle handle;
  int id;
};

/// EINVAL says that a batch file cannot safely be given the arguments.
std::optional<StartedProcess> start_process(const Command& command, const ProcessPlan& plan);

/// For a process that has ended. One that Ctrl-C ended has the code that a Unix shell gives.
int exit_code_of(const StartedProcess& process);

}  // namespace holdfast
