#pragma once

#include <optional>
#include <string>

#include "lock/hold.h"
#include "os/supervised.h"

namespace holdfast {

struct Work {
  Command command;
  /// Its times are left to the hold.
  Supervision supervision;
  /// Any of these stops the command, with the grace.
  Events abandon;
};

/// Runs the command until it and all that it started are gone, and logs whatever was amiss with it. It is
/// passed `interrupts`. Its exit code is 126 or 127 if it could not be started.
Exit run_work(const Work& work, Interrupts& interrupts, const Runtime& runtime);

/// The same under `hold`, which it starts to keep, and which the caller finishes. The command is told of the
/// hold in its environment, and never outlives it, even if this process is killed.
Exit run_while_held(Hold& hold, Work work, Interrupts& interrupts, const Runtime& runtime);

/// What `Hold::finish` needs to know.
WorkEnd work_end_of(const Exit& exit);

/// A sentence to follow the message about a loss. `work` is "command" or "script".
std::string fate_after_loss(const Exit& exit, std::string_view work);

/// The error for processes that could not be stopped, and that the lock is therefore left to.
std::string unstoppable_message(const std::vector<std::string>& processes);

/// Processes, for a message.
std::string list_of(const std::vector<std::string>& processes);

}  // namespace holdfast
