// The life of a job's guard, and what others say to it.
#pragma once

#include <string>

#include "action/job_end.h"
#include "action/job_stop.h"
#include "base/stop_times.h"
#include "os/self.h"

namespace holdfast {

struct JobGuardPlan {
  std::string keeper;
  StopTimes times;
  Duration grace;
  /// These are as `JobProcesses` takes them.
  int parent_of_steps;
  std::int64_t granted;
};

Message encode_job_guard_plan(const JobGuardPlan& plan, const JobEnd& job_end);

/// The name on which the guard of this keeper waits to be dismissed.
std::string job_guard_address(const std::string& keeper);

/// The first field of a message. The keeper's own messages are just the two `StopTimes`.
namespace job_guard_says {
/// It has started, or is still stopping the job for the step that dismisses it.
inline constexpr const char* at_work = "at work";
inline constexpr const char* stopping = "stopping";
/// For the step that dismissed it, the report follows.
inline constexpr const char* dismissed = "dismissed";
/// A step says this to dismiss the guard without having anything stopped.
inline constexpr const char* job_is_green = "green";
}  // namespace job_guard_says

/// What a guard knows of the lease when it is dismissed.
enum class LeaseSeen {
  /// There was no guard, or the last times that it was given came while it was being dismissed.
  unknown,
  /// Those times had not come.
  good,
  /// They had, and it had begun to stop the job.
  stopped_job,
};

struct DismissalReport {
  StopReport processes;
  LeaseSeen lease = LeaseSeen::unknown;
};

DismissalReport read_dismissal_report(MessageReader& fields);

inline constexpr const char* job_guard_role = "job";
int guard_job(Assignment assignment);

}  // namespace holdfast
