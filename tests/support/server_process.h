#pragma once

#include <csignal>
#include <functional>
#include <optional>

#include "support/process.h"

namespace holdfast::testing {

/// A real server, from construction until destruction. Give it a ReservedPort and a ScratchDir.
class ServerProcess {
public:
  /// Returns once `ready` is true. Throws, with the server's log, if that does not happen.
  ServerProcess(Words command, ProcessOptions options, std::function<bool()> ready);

  void start();
  void stop(int signal = SIGKILL);
  void restart(int signal = SIGKILL);
  /// Throws while it is stopped.
  Process& process();

private:
  Words command_;
  ProcessOptions options_;
  std::function<bool()> ready_;
  std::optional<Process> process_;
};

}  // namespace holdfast::testing
