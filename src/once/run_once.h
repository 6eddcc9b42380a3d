#pragma once

#include <functional>
#include <optional>

#include "once/recorded_run.h"
#include "once/result_store.h"

namespace holdfast {

/// What the Action and the command do differently.
struct OnceWork {
  /// Its `abandon` also ends the wait.
  Work work;
  /// For the winner, once the command has ended. It may add to the result, or throw to make that a failure.
  std::function<void(const RecordedRun&, Result&)> complete;
  /// For the others, before anything of the result is logged.
  std::function<void(const Result&, const Events& cancel)> replay;
  int timeout_exit_code;
  /// As in `Audience`.
  std::function<void(const std::string&)> draw_live_line;
};

struct OnceOutcome {
  int exit_code;
  bool winner = false;
  /// It is set if the script ran to its end, here or elsewhere.
  std::optional<Result> result;
};

/// Runs the command or gets its result, restores its files, and logs how that went.
OnceOutcome run_once(ResultStore& store, const OnceSettings& settings, const OnceWork& work,
                     Interrupts& interrupts, const Runtime& runtime);

}  // namespace holdfast
