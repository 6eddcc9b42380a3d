// Finds what a job has started since it was granted a lock. A process that is in doubt is left out.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "os/process_table.h"

namespace holdfast {

struct JobProcess : ProcessEntry {
  /// The id of its step's main process, whose exit code is the step's. 0 for an orphan.
  int step = 0;
  /// Its parent is one of the job's processes too, and will be told to stop, and so is the one to tell it.
  bool is_left_to_parent = false;
  /// Its parent is a command's guard, which does the asking.
  bool is_guarded = false;
  /// The Holdfast of that guard, which passes signals on, if it is still there.
  std::optional<ProcessEntry> locker;
  /// It, or one that it descends from, has told the runner that it is to outlive the job.
  bool is_to_outlive_job = false;

  [[nodiscard]] bool is_step() const { return id == step; }
};

/// False where /proc is missing or is another namespace's, or where later steps cannot be marked.
bool can_find_job_processes();

/// For this process or one of its ancestors.
bool is_part_of_this_step(int id);

/// For a process that is part of a step. In a job's container the parent is out of sight, and this gives 0.
int find_parent_of_steps();

class JobProcesses {
public:
  /// Make it with the environment of a step, and only if `can_find_job_processes`. `granted` is the time of
  /// the grant, if known, in the unit of `start_time`.
  JobProcesses(const std::string& keeper, int parent_of_steps, std::optional<std::int64_t> granted);

  /// Parents come before their children. One that was found once is found for as long as it lives.
  std::vector<JobProcess> find();

  /// Notes what the steps have started. Once a step has ended, nothing else shows that a process whose
  /// environment is gone, or cannot be read, was its child.
  void keep_track();

private:
  [[nodiscard]] std::vector<ProcessEntry> candidates() const;
  [[nodiscard]] bool has_mark(const std::vector<std::string>& environment) const;
  [[nodiscard]] bool asks_to_outlive_job(const std::vector<std::string>& environment) const;
  [[nodiscard]] bool is_started_by_runner(const ProcessEntry& process) const;

  /// The start of the environment entry that every later step of the job has, and no other process.
  std::string mark_;
  /// This job's entry for the runner's tracking id. Empty where there is none.
  std::string tracking_;
  std::optional<std::int64_t> granted_;
  /// The parent of this job's steps, and its arguments.
  int runner_ = 0;
  std::vector<std::string> runner_arguments_;
  /// Only GitHub's runner has a process for each job, so that all its children are this job's.
  bool runner_is_this_jobs_ = false;
  std::set<std::pair<int, std::int64_t>> found_before_;
};

}  // namespace holdfast
