// Steps that stand for a deploy, and what became of their processes.
#pragma once

#include <string>

#include "support/needs.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

/// For cases in which Holdfast stops a job's processes.
Need needs_own_processes();

/// Programs that last until they are stopped. `$WORK NAME` starts one, which ends on TERM and leaves
/// NAME.asked. `$WORK NAME stubborn` leaves that file too, but goes on.
class JobWork {
public:
  JobWork();

  void offer_to(EnvChanges& env) const { env["WORK"] = files / "work"; }

  /// Waits for it.
  bool starts(const std::string& name) const;
  /// Asks the program itself, so it also holds for one in another PID namespace.
  bool is_running(const std::string& name) const;
  /// How many TERMs it has had.
  std::size_t times_asked(const std::string& name) const { return files.lines(name + ".asked").size(); }

  ScratchDir files;
};

/// A fixture with a job that can start such programs, and a lock in a local folder.
struct WorkingJob : LocalLock {
  WorkingJob() { work.offer_to(job.env); }

  /// Requires that the job gets the lock.
  Step& lock(const Values& more = {});
  /// Starts a `run:` step, and requires that the programs with `names` start.
  Step& start(const std::string& script, const Words& names);

  JobWork work;
};

}  // namespace holdfast::testing
