// A step's process must exit while its lock stays held. So main forks a keeper, which does main's work itself
// and then stays behind. No credentials pass between processes, and post needs none.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "action/job_hold.h"
#include "action/keeper_channel.h"
#include "action/keeper_log.h"
#include "os/signals.h"
#include "os/supervisor.h"

namespace holdfast {

/// Set once a job can no longer be running: its runner is gone, or it would be older than GitHub allows.
class JobOver final : public Event {
public:
  explicit JobOver(Clock& clock);

  bool is_set() override { return runner_gone_.is_set() || clock_.now() >= latest_end_; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return runner_gone_.handles(); }

private:
  Clock& clock_;
  SupervisorGone runner_gone_;
  Instant latest_end_;
};

class Keeper {
public:
  using Work = std::function<int(Keeper&)>;

  Keeper(LocalConnection& main, JobOver& job_over, const Runtime& step_runtime);

  /// Does the step's work, gives main its exit code, and stays until post if there is a reason to.
  void live(const Work& work);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

  /// Those that main was sent.
  EndSignals& signals() { return *signals_; }

  /// One of these is set once nobody waits for the step: main was killed, post has begun, or the job is over.
  Events abandonment() { return {&main_, &inbox_, &job_over_}; }

  /// Unless the hold is settled when the step ends, it is kept until post.
  JobHold& take_charge(JobHold hold) { return hold_.emplace(std::move(hold)); }

  /// A guard for this keeper's job.
  JobGuard start_guard(const StopTimes& times) { return {id_, times, {&main_, &inbox_}, job_over_}; }

private:
  void end_step(int exit_code);
  void serve();

  LocalConnection& main_;
  JobOver& job_over_;
  KeeperLog log_;
  Runtime runtime_;
  std::string id_;
  KeeperInbox inbox_;
  std::unique_ptr<EndSignals> signals_;
  std::optional<JobHold> hold_;
};

/// Has a new keeper do `work`, passes signals on to it, and gives the exit code of the work.
int run_in_keeper(const Runtime& runtime, const Keeper::Work& work);

}  // namespace holdfast
