#include "action/job_processes.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <tuple>

#include "action/announcement.h"
#include "os/guard_fork.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr const char* tracking_variable = "RUNNER_TRACKING_ID";
constexpr std::string_view github_worker = "Runner.Worker";
/// It adopts orphans, so its children need not be steps.
constexpr int first_process = 1;

bool is_launcher_entry(const std::filesystem::path& file) {
  return file.extension() == ".cjs" &&
         file.parent_path().parent_path().string().ends_with("src/action/launcher");
}

/// A stage of one of Holdfast's Actions, first as Node and then as the executable, or a keeper or a guard.
bool is_holdfast_stage(const std::vector<std::string>& arguments) {
  if (std::ranges::any_of(arguments, is_launcher_entry)) return true;
  return arguments.size() > 1 && arguments[0].ends_with("/holdfast") && arguments[1] == "action";
}

}  // namespace

bool can_find_job_processes() { return was_started_with_our("GITHUB_ENV", own_process_id()); }

JobProcesses::JobProcesses(const std::string& keeper, std::optional<std::int64_t> granted)
    : mark_(announcing_variable(keeper) + "="), granted_(granted) {
  // Each stage gets a state file, so a process that was started with this one is part of the step.
  auto process = read_process(own_process_id());
  while (process && was_started_with_our("GITHUB_STATE", process->id)) {
    runner_ = process->parent;
    process = read_process(runner_);
  }
  runner_arguments_ = process_arguments(runner_);
  runner_is_this_jobs_ = process && process->program == github_worker;
}

std::vector<JobProcess> JobProcesses::find() {
  std::vector<JobProcess> found;
  std::map<int, int> step_of;
  // With each one's program.
  std::map<int, std::string> holdfasts;
  for (const ProcessEntry& process : candidates()) {
    // In this order: the mark comes with the program, so the arguments are then no longer the runner's.
    const bool marked = is_marked(process);
    const auto arguments = process_arguments(process.id);
    const auto holdfast_parent = holdfasts.find(process.parent);
    const bool under_holdfast = holdfast_parent != holdfasts.end();
    // A stage runs the user's script under a guard. Its other children are helpers, as for credentials.
    if (is_holdfast_stage(arguments) || (under_holdfast && holdfast_parent->second != guard_name)) {
      holdfasts[process.id] = process.program;
      continue;
    }
    const auto parent = step_of.find(process.parent);
    const bool has_its_program = !arguments.empty() && arguments != runner_arguments_;
    const bool is_new_to_job = has_its_program && (marked || is_started_by_runner(process));
    if (!is_new_to_job && parent == step_of.end() &&
        !found_before_.contains({process.id, process.start_time}))
      continue;

    const bool is_step =
        under_holdfast ? process.group == process.id : process.parent == runner_ && runner_ != first_process;
    const int inherited_step = parent == step_of.end() ? 0 : parent->second;
    found.push_back({process, is_step ? process.id : inherited_step});
    step_of[process.id] = found.back().step;
    found_before_.emplace(process.id, process.start_time);
  }
  return found;
}

std::vector<ProcessEntry> JobProcesses::candidates() const {
  if (!can_find_job_processes()) return {};
  auto processes = list_processes();
  std::erase_if(processes, [&](const ProcessEntry& process) {
    return process.ended || process.start_time < granted_.value_or(0);
  });
  std::ranges::sort(processes, {},
                    [](const ProcessEntry& process) { return std::tuple(process.start_time, process.id); });
  return processes;
}

bool JobProcesses::is_marked(const ProcessEntry& process) const {
  const auto has_mark = [&](const std::string& entry) { return entry.starts_with(mark_); };
  if (std::ranges::none_of(starting_environment(process.id), has_mark)) return false;
  // Changing the tracking id is how a job tells the runner that a daemon is to outlive it.
  return !environment(tracking_variable) || process.parent == runner_ ||
         was_started_with_our(tracking_variable, process.id);
}

bool JobProcesses::is_started_by_runner(const ProcessEntry& process) const {
  return granted_ && runner_is_this_jobs_ && process.parent == runner_;
}

}  // namespace holdfast
