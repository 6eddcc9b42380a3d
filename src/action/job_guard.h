// A job-long hold has a guard, as a command has: a process of its own that stops the job's steps on time,
// whether the keeper is busy, frozen or dead.
#pragma once

#include <optional>
#include <string>

#include "action/job_processes.h"
#include "lock/hold.h"
#include "os/guard_channel.h"

namespace holdfast {

enum class JobGuardReport { stopping, dismissed };

/// The guard, as its keeper sees it. Only `end_work_under_hold` ends it, or the end of the job.
class JobGuard {
public:
  /// The guard closes its copies of the descriptors of `keepers_own`, so that a dead keeper shows as dead.
  JobGuard(std::string keeper, const StopTimes& times, Events keepers_own, Event& job_over);

  [[nodiscard]] const std::string& keeper() const { return keeper_; }

  void extend(const StopTimes& times);
  void stop_job();

  /// Whether it has begun to stop the job.
  bool has_acted();

private:
  void start();
  void send_order();

  std::string keeper_;
  GuardOrder order_;
  Events keepers_own_;
  Event& job_over_;
  JobProcesses processes_;
  std::optional<GuardChannel<GuardOrder, JobGuardReport>> channel_;
  bool acted_ = false;
  bool dismissed_ = false;
};

/// Comes before a hold is given up, and ends its guard. Unless the job is green, it first stops what the job
/// has started since the grant. False, with an error in the log, if some of that is still running.
bool end_work_under_hold(const std::string& keeper, bool job_is_green, const Runtime& runtime);

}  // namespace holdfast
