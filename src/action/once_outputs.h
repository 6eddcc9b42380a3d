// A run-once result as a step shows it and hands it on.
#pragma once

#include "once/run_once.h"

namespace holdfast {

/// For the winner: adds the named outputs, and blanks the values in `add-mask` commands.
void complete_step_result(const RecordedRun& recorded, const OutputFile& outputs, Result& result, Log& log);

/// Has the runner mask what the winner masked, and then prints its stdout as plain text.
void replay_in_step(const Result& result, const Events& cancel);

void set_once_outputs(const OnceOutcome& outcome, Log& log);

}  // namespace holdfast
