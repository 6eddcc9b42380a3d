#pragma once

#include <set>
#include <string>
#include <vector>

#include "action/job_processes.h"
#include "base/clock.h"

namespace holdfast {

/// Processes by program and id, as a message shows them.
struct StopReport {
  std::vector<std::string> stopped;
  /// Those of another user, or stuck in the kernel.
  std::vector<std::string> left;
};

/// One round of stopping a job's processes: TERM when it is made, and KILL from `force`.
class JobStop {
public:
  JobStop(JobProcesses& processes, Instant force, Clock& clock);

  /// Sends the signals that are due. Until a step has failed, each new one is killed at once. Gives the time
  /// for the next call, or `never` once a step has failed and nothing that can be stopped is left.
  Instant enforce();

  /// For when no step can start: waits until all is gone, or gives up a little after `force`.
  void finish(StopReport& report);

private:
  std::vector<JobProcess> targets();
  void stop(const JobProcess& process, bool by_force);
  bool ask_once(const JobProcess& process);

  JobProcesses& processes_;
  Instant force_;
  Clock& clock_;
  /// The steps that were signalled, and those of them that were running at the start and so have until
  /// `force_`.
  std::set<int> stopped_steps_;
  std::set<int> first_steps_;
  bool step_has_failed_ = false;
  std::set<int> asked_;
  std::set<int> lockers_;
  std::set<std::string> signalled_;
};

}  // namespace holdfast
