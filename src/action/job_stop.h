#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "action/job_processes.h"
#include "base/clock.h"

namespace holdfast {

/// Processes by program and id, as a message shows them.
struct StopReport {
  std::vector<std::string> stopped;
  /// These are another user's, or are stuck in the kernel.
  std::vector<std::string> left;
};

/// One round of stopping a job's processes. Each is asked to stop once its parent has gone, which for a step
/// is when this is made. From `force` on, all are killed.
class JobStop {
public:
  JobStop(JobProcesses& processes, Clock& clock);

  /// Sends the signals that are due. Until a step has failed, each new one is killed at once. Gives the time
  /// for the next call, or `never` once a step has failed and nothing that can be stopped is left.
  Instant enforce(Instant force);

  /// For when no step can start: waits until all is gone, or gives up a little after the time for force,
  /// which it asks for at each look.
  void finish(StopReport& report, const std::function<Instant()>& force);

private:
  std::vector<JobProcess> targets();
  void look_and_enforce(Instant force);
  void enforce_on(const std::vector<JobProcess>& processes, Instant force);
  void stop(const JobProcess& process, bool by_force);
  bool ask_once(const JobProcess& process);

  JobProcesses& processes_;
  Clock& clock_;
  /// The steps that were signalled, and those of them that were running at the start and so get the grace.
  std::set<int> stopped_steps_;
  std::set<int> first_steps_;
  bool step_has_failed_ = false;
  std::set<int> asked_;
  std::set<int> lockers_;
  std::set<std::string> signalled_;
  std::vector<JobProcess> last_found_;
  Duration last_look_took_{};
};

}  // namespace holdfast
