#pragma once

#include "chaos/traced_work.h"

namespace holdfast::testing {

struct CallerPlan {
  int number = 0;
  /// Options and name.
  Words arguments;
  bool shared = false;
  WorkPlan work;
  /// With none, the work goes on until it is stopped or told to finish.
  std::optional<SeenTime> length = SeenTime{};
};

/// One `holdfast run` of the script `work`, and all that can be done to it.
class ChaosCaller : public Process {
public:
  ChaosCaller(const LockClient& client, const CallerPlan& plan);

  int number() const { return plan_.number; }
  const TracedWork& work() const { return *work_; }
  bool has_held() const { return work_->has_started(); }

  /// Ends the work once its time is up. True when nothing more is to be seen of this caller.
  bool advance();
  /// A command that would end by itself shows nothing of whether it is stopped.
  void work_until(SeenTime time) { work_until_ = std::max(work_until_, time); }
  void note(const Lapse& lapse) { lapses_.push_back(lapse); }

  /// Stops Holdfast, its guard and its command, as when their machine is suspended.
  void freeze();
  /// The command wakes first and goes straight to its write, which is the worst order.
  void thaw_command();
  void thaw_the_rest();

  std::optional<SeenHold> hold() const;

private:
  /// The work comes first, since the command line names its folder.
  ChaosCaller(const LockClient& client, CallerPlan plan, std::unique_ptr<TracedWork> work);

  CallerPlan plan_;
  std::unique_ptr<TracedWork> work_;
  bool started_ = false;
  SeenTime work_until_{};
  std::optional<SeenTime> exited_at_;
  std::vector<Lapse> lapses_;
  SeenTime frozen_at_{};
  std::vector<pid_t> frozen_guard_;
  std::vector<pid_t> frozen_command_;
};

}  // namespace holdfast::testing
