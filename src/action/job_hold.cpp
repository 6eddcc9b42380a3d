#include "action/job_hold.h"

#include <fmt/core.h>

#include <utility>

#include "base/duration.h"
#include "base/error.h"
#include "run/acquisition.h"
#include "run/exit_code.h"
#include "run/guarded_run.h"

namespace holdfast {

std::optional<Loss> loss_shown_by(ReleaseOutcome outcome, bool renewed) {
  switch (outcome) {
    case ReleaseOutcome::released:
      break;
    case ReleaseOutcome::lapsed:
      if (!renewed) return Loss{Loss::Kind::expired, "its time was up before the release"};
      return Loss{Loss::Kind::lost, "its lease had run out before the release"};
    case ReleaseOutcome::evicted:
      return Loss{Loss::Kind::evicted, "it was unlocked by force"};
    case ReleaseOutcome::not_held:
      return Loss{Loss::Kind::lost, "it was no longer held at the release"};
  }
  return std::nullopt;
}

std::optional<Loss> leave_keys_held(LockStore& store, const std::vector<Key>& keys,
                                    const std::string& borrower) {
  const auto adopted = store.adopt(keys, {.id = borrower, .stays = false});
  if (const auto* loss = std::get_if<Loss>(&adopted)) return *loss;
  store.runtime().log.info(fmt::format("{} stays held until its key is released.", quote_names(keys)));
  return std::nullopt;
}

JobHold::JobHold(std::unique_ptr<LockStore> store, Hold hold, std::optional<std::string> borrower,
                 LockSummary summary)
    : store_(std::move(store)),
      runtime_(store_->runtime()),
      hold_(std::move(hold)),
      borrower_(std::move(borrower)),
      summary_(std::move(summary)),
      since_(runtime_.clock.now()) {}

bool JobHold::can_run_out(const std::string& id) const {
  return runs_out_at_ != never && hold_.keys().front().id == id;
}

bool JobHold::run_out_if_due() {
  if (loss_ || runtime_.clock.now() < runs_out_at_) return released_;
  if (guard_) end_work_under_hold(guard_->keeper(), true, runtime_);
  release();
  return true;
}

void JobHold::renew_until(const Events& stop) {
  if (!guard_) {
    note_loss(hold_.keep({.stop = stop, .outlast_lapse = true}));
    return;
  }
  JobGuard& guard = *guard_;
  note_loss(hold_.keep({.stop = stop, .on_renewal = [&](const StopTimes& times) { guard.extend(times); }}));
  // The hold itself knows of no loss if a renewal succeeded after the guard had acted.
  if (guard.has_acted()) note_loss(Loss{Loss::Kind::lost, "its lease was not renewed in time"});
  if (loss_) guard.stop_job();
}

void JobHold::keep_until(const Events& stop) {
  if (!loss_ && !letting_go_ && !settled_) renew_until(stop);
  if (loss_ && !letting_go_ && !settled_) hold_.keep_what_is_left(stop);
  runtime_.clock.sleep_until(never, stop);
}

int JobHold::run(const Command& script, EndSignals& signals, const Events& abandon) {
  const RunResult result = run_while_held(hold_, script, signals, abandon, runtime_);
  note_loss(result.loss);
  stopped_script_ = result.loss.has_value();
  if (!stopped_script_ && result.exit_code != 0) {
    runtime_.log.error(fmt::format("The script ended with exit code {}.", result.exit_code));
  }
  const int of_lock = finish();
  return of_lock != 0 ? of_lock : result.exit_code;
}

void JobHold::leave_held() {
  summary_.outcome = "left held";
  settled_ = true;
}

bool JobHold::release_early() {
  const bool was_released = released_;
  confirm_if_overdue();
  release();
  if (!was_released && !loss_) return true;
  runtime_.log.warning(fmt::format("{} was no longer held by this job: {}.", quote_names(hold_.keys()),
                                   loss_ ? loss_->reason : "an earlier step released it"));
  return false;
}

int JobHold::finish() {
  if (released_) {
    if (!loss_) runtime_.log.info(fmt::format("{} has been released already.", quote_names(hold_.keys())));
  } else if (borrower_ && !letting_go_) {
    hand_back();
  } else {
    confirm_if_overdue();
    release();
  }
  settled_ = true;
  return verdict();
}

int JobHold::leave_to_lapse() {
  conclude("left to lapse, since its work could not be stopped");
  left_to_lapse_ = letting_go_ = settled_ = true;
  return verdict();
}

std::string JobHold::take_summary() {
  if (summary_.outcome.empty()) return {};
  std::string text = format_summary(summary_);
  summary_.outcome.clear();
  return text;
}

void JobHold::note_loss(const std::optional<Loss>& loss) {
  if (!loss_) loss_ = loss;
}

// After an outage only a renewal can show that nobody else had the lock meanwhile.
void JobHold::confirm_if_overdue() {
  if (loss_ || letting_go_ || runtime_.clock.now() < hold_.stop_times().force) return;
  try {
    note_loss(hold_.refresh());
  } catch (const Error& error) {
    runtime_.log.warning(error.what());
    note_loss(
        Loss{Loss::Kind::lost, "its lease ran out, and the store could not be asked who has held it since"});
  }
}

void JobHold::release() {
  if (released_) return;
  if (left_to_lapse_) {
    throw Error(Fault::unusable,
                fmt::format("{} is not released, since an earlier step could not stop the work under it.",
                            quote_names(hold_.keys())),
                "Stop that work by hand. The lock frees itself when its time is up.");
  }
  try {
    if (std::exchange(letting_go_, true)) {
      for (const Key& key : hold_.keys()) store_->release(key);
    } else {
      note_loss(loss_shown_by(hold_.release(), hold_.term().lease.has_value()));
    }
  } catch (const Error& error) {
    if (!loss_) throw;
    runtime_.log.warning(error.what());
  }
  released_ = true;
  conclude("released");
  if (loss_) return;
  runtime_.log.info(fmt::format("Released {} after {}.", quote_names(hold_.keys()),
                                format_duration(runtime_.clock.now() - since_)));
}

void JobHold::hand_back() {
  if (!loss_) note_loss(leave_keys_held(*store_, hold_.keys(), borrower_.value_or("")));
  // Whoever evicted this job is waiting for its entry to go.
  if (loss_ && loss_->kind == Loss::Kind::evicted) release();
  conclude("kept alive and left held");
}

void JobHold::conclude(const std::string& outcome) {
  if (!loss_) summary_.held = runtime_.clock.now() - since_;
  summary_.outcome = loss_ ? "lost: " + loss_->reason : outcome;
}

int JobHold::verdict() {
  if (!loss_) return 0;
  std::string message = loss_message(hold_.keys(), *loss_);
  if (stopped_script_) message += "\n  The script was stopped.";
  if (guard_ && loss_->kind == Loss::Kind::lost) {
    message +=
        "\n  A loss stops the running step. To ride out an outage, give a longer `lease`; for AWS "
        "credentials that expire, `role-to-assume`; to let the job go on without the lock, `if-lost: "
        "continue`.";
  }
  runtime_.log.error(message);
  return exit_code::lost;
}

}  // namespace holdfast
