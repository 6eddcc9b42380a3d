// Post reads no input but the job's status: by now the runner may have blanked them, or swapped in another
// step's.
#include <fmt/core.h>

#include "action/job_hold.h"
#include "action/keeper_channel.h"
#include "action/lock_inputs.h"
#include "action/stages.h"
#include "action/step_state.h"
#include "base/error.h"
#include "options/settings.h"
#include "run/acquisition.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

// The main stage has failed already, and has said why.
void take_back_leftovers(const StepState& state, const Runtime& runtime) {
  try {
    LockStore store = open_store(state.store, runtime);
    for (const Key& key : state.keys) {
      if (store.release(key) != ReleaseOutcome::released) continue;
      runtime.log.info(fmt::format("Gave up {}, which the step had left behind.", quote_names({key})));
    }
  } catch (const Error& error) {
    runtime.log.warning(
        fmt::format("Could not check that the step left no claim on {}; one would lapse by itself. {}",
                    quote_names(state.keys), error.cause()));
  }
}

std::optional<Loss> release_saved_keys(LockStore& store, const StepState& state) {
  std::optional<Loss> first_loss;
  for (const Key& key : state.keys) {
    const auto loss = loss_shown_by(store.release(key), true);
    if (!loss) store.runtime().log.info(fmt::format("Released {}.", quote_names({key})));
    if (!first_loss) first_loss = loss;
  }
  return first_loss;
}

int finish_without_keeper(const StepState& state, const Runtime& runtime) {
  runtime.log.warning(fmt::format(
      "The process that kept {} is gone, so nothing has renewed the lock since.\n  Check whether a step "
      "killed it, or the runner ran out of memory. Going on with this step's own credentials.",
      quote_names(state.keys)));
  LockStore store = open_store(state.store, runtime);
  const auto loss = state.progress == Progress::keeping_key_alive
                        ? leave_keys_held(store, state.keys, state.keeper)
                        : release_saved_keys(store, state);
  if (!loss) return 0;
  runtime.log.error(loss_message(state.keys, *loss));
  return exit_code::lost;
}

}  // namespace

int lock_post(const Runtime& runtime) {
  const StepState state = load_step_state();
  if (state.progress == Progress::settled) return 0;
  const bool work_goes_on = !end_work_under_hold(state.keeper, job_is_green(), runtime);
  const auto reply = ask_keeper(state.keeper, {.work_goes_on = work_goes_on}, runtime);
  if (reply && (reply->exit_code != 0 || !work_goes_on)) return reply->exit_code;
  if (work_goes_on) return exit_code::unusable;
  if (state.progress != Progress::under_way) return finish_without_keeper(state, runtime);
  if (!state.keys.empty()) take_back_leftovers(state, runtime);
  return 0;
}

}  // namespace holdfast
