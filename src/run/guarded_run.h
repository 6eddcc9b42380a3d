#pragma once

#include <optional>

#include "lock/hold.h"
#include "os/command.h"
#include "os/signals.h"

namespace holdfast {

struct RunResult {
  /// The command's own, 128 + a signal, or 126 or 127 if it could not be started.
  int exit_code;
  /// Set if the lock ended first, and the command was stopped.
  std::optional<Loss> loss;
};

/// Runs `command` and renews `hold` until the command and what it started are gone. The command gets
/// HOLDFAST_KEY, HOLDFAST_FENCE, HOLDFAST_SLOT and HOLDFAST_HELD, and is passed `signals`. Any of `abandon`
/// stops it as a loss would. It never outlives the hold, even if this process is killed. The caller releases.
RunResult run_while_held(Hold& hold, Command command, EndSignals& signals, const Events& abandon,
                         const Runtime& runtime);

}  // namespace holdfast
