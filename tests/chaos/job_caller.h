#pragma once

#include "chaos/traced_work.h"
#include "workflows/runner.h"

namespace holdfast::testing {

/// Whether the work is the lock step's `run` script, or a later step under a job-long hold.
enum class JobForm { script, job_long };

/// A job on the runner stand-in, which runs the script `work` under the root Action.
class JobCaller {
public:
  /// Starts the lock step. `inputs` say which lock it takes, or which key it borrows.
  JobCaller(JobForm form, const Values& inputs, const WorkPlan& plan);

  const TracedWork& work() const { return work_; }

  /// Does what a runner would do next: it starts the next step, or the posts. True once the job is over.
  bool advance();
  /// The output of its steps and posts so far, and the first exit code that was not 0.
  const Finished& result() const { return result_; }
  bool is_queued() const;

  /// The process of the step that is running.
  std::optional<ProcessEntry> step_process() const;
  std::optional<ProcessEntry> keeper() const;
  /// The script's guard, or the job's.
  std::optional<ProcessEntry> guard() const;

private:
  void start_work_step();
  void add_to_result(const Finished& stage);

  JobForm form_;
  TracedWork work_;
  Job job_;
  Step* lock_step_;
  Step* step_;
  /// Null once the job is over.
  Process* process_;
  Finished result_;
};

}  // namespace holdfast::testing
