// A job-long hold has a guard, as a command has: a process of its own that stops the job's steps on time,
// whether the keeper is busy, frozen or dead. This is the guard as others see it.
#pragma once

#include <optional>
#include <string>

#include "action/job_watch.h"
#include "base/runtime.h"

namespace holdfast {

/// The keeper's side. Only `end_work_under_hold` ends the guard, or the end of the job.
class JobGuard {
public:
  /// The guard keeps `connections` open, so a lock that rests on them lasts as long as it does.
  JobGuard(JobGuardPlan plan, std::vector<WaitHandle> connections, JobEnd& job_end);

  [[nodiscard]] const std::string& keeper() const { return plan_.keeper; }

  /// When one of these is set, `follow` has work to do.
  Events events();

  /// Gives the guard the latest times, and starts it again if somebody has killed it.
  void follow(const StopTimes& times, Log& log);

  /// Whether it has begun to stop the job.
  bool has_acted();

private:
  void start();

  JobGuardPlan plan_;
  std::vector<WaitHandle> connections_;
  JobEnd& job_end_;
  std::optional<Helper> process_;
  bool acted_ = false;
  bool dismissed_ = false;
};

struct EndOfWork {
  /// Some of the job's work could not be stopped. An error in the log says which.
  bool goes_on = false;
  LeaseSeen lease = LeaseSeen::unknown;
};

/// Comes before a hold is given up, and ends its guard. Unless the job is green, it first stops what the job
/// has started since the grant.
EndOfWork end_work_under_hold(const std::string& keeper, bool job_is_green, const Runtime& runtime);

}  // namespace holdfast
