#pragma once

#include <memory>
#include <optional>
#include <string>

#include "action/job_guard.h"
#include "action/lock_summary.h"
#include "lock/lock_store.h"
#include "os/command.h"
#include "os/signals.h"

namespace holdfast {

/// A lock that a step holds, from its grant to the verdict on how that went.
class JobHold {
public:
  /// With a `borrower` id, the hold came as a `key` and is left held. Otherwise it is released.
  JobHold(std::unique_ptr<LockStore> store, Hold hold, std::optional<std::string> borrower,
          LockSummary summary);

  [[nodiscard]] const Hold& hold() const { return hold_; }

  /// Whether nothing is left for post to do.
  [[nodiscard]] bool settled() const { return settled_; }

  /// From now on a loss stops the job's steps.
  void stop_job_on_loss(JobGuard guard) { guard_.emplace(std::move(guard)); }

  /// Once it has been held for `after`, the hold ends if this job asks for its name again. That is no loss.
  void run_out_when_asked_again(Duration after) { runs_out_at_ = since_ + after; }
  [[nodiscard]] bool can_run_out(const std::string& id) const;
  /// Says whether it has been released.
  bool run_out_if_due();

  /// Renews the lock for as long as it lasts, and returns when one of `stop` is set. A lost lock's entry
  /// stays in the store until post or its lease's end, so that steps that tidy up are not overtaken sooner.
  void keep_until(const Events& stop);

  /// Runs a script under the lock, then finishes. Gives the step's exit code.
  int run(const Command& script, EndSignals& signals, const Events& abandon);

  /// For `acquire`, whose work ends here.
  void leave_held();

  /// For `release`. Says whether the lock was still held.
  bool release_early();

  /// Gives the lock up, or back if it is borrowed, and reports a loss. Gives the exit code for that.
  int finish();

  /// Stops renewing and refuses any later release, because work under the lock could not be stopped.
  int leave_to_lapse();

  /// Empty unless there is an outcome that has not been given out yet.
  std::string take_summary();

private:
  void renew_until(const Events& stop);
  void note_loss(const std::optional<Loss>& loss);
  void confirm_if_overdue();
  void release();
  void hand_back();
  void conclude(const std::string& outcome);
  int verdict();

  std::unique_ptr<LockStore> store_;
  Runtime runtime_;
  Hold hold_;
  std::optional<std::string> borrower_;
  LockSummary summary_;
  Instant since_;
  Instant runs_out_at_ = never;
  std::optional<JobGuard> guard_;
  std::optional<Loss> loss_;
  bool stopped_script_ = false;
  /// A release was begun. Even one that failed may have landed, so nothing is renewed after it.
  bool letting_go_ = false;
  bool left_to_lapse_ = false;
  bool released_ = false;
  bool settled_ = false;
};

/// What the answer to a release says of the hold before it.
std::optional<Loss> loss_shown_by(ReleaseOutcome outcome, bool renewed);

/// Moves the keys' ends a last time and leaves them held, unless they have been lost.
std::optional<Loss> leave_keys_held(LockStore& store, const std::vector<Key>& keys,
                                    const std::string& borrower);

}  // namespace holdfast
