#pragma once

#include <variant>

#include "cli/commands.h"
#include "os/interrupts.h"
#include "run/acquisition.h"

namespace holdfast {

int busy_exit_code(const Invocation& invocation);

/// A forgotten --sequence would let old work run after new work.
void refuse_group_without_sequence(const Invocation& invocation);

/// These draw the waiting line in place, where the terminal allows that.
AcquisitionHooks terminal_hooks(const Invocation& invocation);

/// Waits for the lock as the command line asks. Without it, says why and gives the exit code.
std::variant<Acquired, int> acquire_or_exit_code(const Invocation& invocation, LockStore& store,
                                                 const LockSettings& settings, Interrupts& interrupts);

}  // namespace holdfast
