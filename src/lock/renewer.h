#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "base/runtime.h"
#include "base/stop_times.h"
#include "lock/lock.h"
#include "lock/request.h"

namespace holdfast {

struct Keeping {
  /// How long work that is told to stop may take. An evicted hold is renewed for that long.
  Duration grace = default_grace;
  /// For a holder whose work nobody stops: go on trying after the lease has lapsed, where the lock allows.
  bool outlast_lapse = false;
};

/// What the renewals have shown so far.
struct Standing {
  /// After a loss, `ask` has passed.
  StopTimes times;
  /// It is set once the lock is known to be lost, and is never cleared.
  std::optional<Loss> loss;
};

/// The one renewal loop, in a task of its own. While that runs, other tasks may call only `standing`,
/// `changed` and `stop`.
class Renewer {
public:
  Renewer(Lock& lock, const Term& term, const Held& held, const Runtime& runtime);
  Renewer(const Renewer&) = delete;
  Renewer& operator=(const Renewer&) = delete;
  ~Renewer() { stop(); }

  void start(const Keeping& keeping);

  /// Waits for a request that is under way. It says whether the task was running.
  bool stop();

  [[nodiscard]] Standing standing() const;

  /// It is set after each change of the standing, until its reader clears it.
  [[nodiscard]] Flag& changed() const { return *changed_; }

  /// Renews once, now, and counts a fixed end anew. Throws if the store fails.
  void renew_now();

  /// Notes that the time for renewing has passed, if it has.
  void notice_time();

  /// Whether the loss came only when the lease was about to end, so that work which ended before is whole.
  [[nodiscard]] bool lost_by_time() const { return lost_by_time_; }

  /// Its lease is the one in force, which may have been lengthened.
  [[nodiscard]] const Term& term() const { return term_; }
  [[nodiscard]] Duration lease_for_crowd() const { return held_.lease_for_crowd; }
  [[nodiscard]] const Keeping& keeping() const { return keeping_; }
  [[nodiscard]] Instant held_until() const { return held_.until; }

  /// The times that follow from the lease alone.
  [[nodiscard]] StopTimes times_by_lease() const;

  /// What a lease or a fixed end that has run out amounts to.
  [[nodiscard]] Loss loss_by_time() const;

private:
  void run();
  Instant step();
  Instant step_after_loss();
  void ask_store();
  void note_failure(const std::exception& failure, bool renewing);
  [[nodiscard]] Duration longest_pause_after_failure() const;
  void renew(Deadline deadline);
  void check(Deadline deadline);
  void note_held(const Held& held);
  void fit_lease_to_crowd();
  void note_loss(const Loss& loss);
  void publish();

  [[nodiscard]] bool is_renewable() const { return term_.lease && held_.until < end_; }
  [[nodiscard]] bool is_stopping() const;
  [[nodiscard]] bool needs_renewing_after_loss() const;
  [[nodiscard]] Instant renewal_due() const;
  [[nodiscard]] Instant last_chance() const;
  [[nodiscard]] Deadline request_deadline() const;

  Lock& lock_;
  Term term_;
  Runtime runtime_;
  Keeping keeping_;
  Held held_;
  /// The fixed end, if there is one.
  Instant end_;
  Instant next_check_;
  Instant next_try_;
  int failures_ = 0;
  std::string last_failure_;
  bool last_failure_was_contention_ = false;
  bool warned_of_failures_ = false;
  bool told_of_crowd_ = false;

  std::optional<Loss> loss_;
  bool lost_by_time_ = false;
  /// When the loss was noticed, and when the time that it leaves the work ends.
  StopTimes times_by_loss_{never, never};
  /// There is no loss, or the hold was only told to stop.
  bool excludes_others_ = true;

  mutable std::mutex publishing_;
  Standing published_;
  std::unique_ptr<Flag> changed_;
  std::unique_ptr<Flag> stop_;
  std::unique_ptr<Task> task_;
};

}  // namespace holdfast
