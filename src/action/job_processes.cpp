#include "action/job_processes.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "action/announcement.h"
#include "os/paths.h"
#include "os/self.h"
#include "os/supervised.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::string_view tracking_prefix = "RUNNER_TRACKING_ID=";
constexpr std::string_view github_worker = "Runner.Worker";
/// It adopts orphans, so its children need not be steps.
constexpr int first_process = 1;

bool is_launcher_entry(const std::string& argument) {
  if (!argument.ends_with(".cjs")) return false;
  std::string folder = with_forward_slashes(argument);
  for (int level = 0; level < 2; ++level) folder.resize(std::min(folder.rfind('/'), folder.size()));
  return folder.ends_with("src/action/launcher");
}

/// A stage of one of Holdfast's Actions, first as Node and then as the executable, or a keeper or a guard.
bool is_holdfast_stage(const std::vector<std::string>& arguments) {
  if (std::ranges::any_of(arguments, is_launcher_entry)) return true;
  // The guard of a step's own `holdfast run` is that step's, like its Holdfast.
  if (arguments.size() == 4 && arguments[1] == helper_mark &&
      (arguments[0] == guard_name || arguments[0] == keeper_name))
    return arguments[2] != command_guard_role;
  return arguments.size() > 1 && program_at(arguments[0]) == keeper_name && arguments[1] == "action";
}

bool tells_its_children(const JobProcess& parent) {
  return parent.is_left_to_parent || parent.is_guarded || can_be_asked_to_stop(parent);
}

std::optional<ProcessEntry> locker_of(const ProcessEntry& guard, const std::map<int, JobProcess>& known) {
  const auto parent = known.find(guard.parent);
  return parent == known.end() ? std::nullopt : std::optional<ProcessEntry>(parent->second);
}

}  // namespace

bool can_find_job_processes() { return was_started_with_our("GITHUB_ENV", own_process_id()); }

// Each stage gets a state file of its own. macOS may hide a launcher's environment, but not its arguments.
bool is_part_of_this_step(int id) {
  return was_started_with_our("GITHUB_STATE", id) ||
         std::ranges::any_of(process_arguments(id), is_launcher_entry);
}

int find_parent_of_steps() {
  int id = own_process_id();
  for (auto process = read_process(id); process && is_part_of_this_step(id); process = read_process(id))
    id = process->parent;
  return id;
}

JobProcesses::JobProcesses(const std::string& keeper, int parent_of_steps,
                           std::optional<std::int64_t> granted)
    : mark_(announcing_variable(keeper) + "="),
      tracking_(entry_starting_with(tracking_prefix, starting_environment(own_process_id()))),
      granted_(granted),
      runner_(parent_of_steps),
      runner_arguments_(process_arguments(runner_)),
      runner_is_this_jobs_(read_process(runner_).value_or(ProcessEntry{}).program == github_worker) {
  if (granted_ && runner_is_this_jobs_) watch_for_orphans_of(runner_);
}

std::vector<JobProcess> JobProcesses::find() {
  // Windows dates processes by the calendar clock. Once that is set back, new ones seem older than the grant.
  if (granted_ && start_time_now() < *granted_) granted_ = 0;
  std::vector<JobProcess> found;
  // `known` has the processes that are found and Holdfast's own, so that each child can look up its parent.
  std::map<int, JobProcess> known;
  std::set<int> holdfasts;
  for (const ProcessEntry& process : candidates()) {
    // The environment is read first: once it has the mark, the exec is over and the arguments are the step's.
    const auto environment = starting_environment(process.id);
    const auto arguments = process_arguments(process.id);
    const auto parent = known.find(process.parent);
    const bool under_holdfast = holdfasts.contains(process.parent);
    // A stage runs the user's script under a guard. Its other children are helpers, as for credentials.
    const bool is_guarded =
        parent != known.end() && parent->second.program == guard_name && process.program != guard_name;
    if (is_holdfast_stage(arguments) || (under_holdfast && !is_guarded)) {
      holdfasts.insert(process.id);
      known.emplace(process.id, JobProcess{process});
      continue;
    }
    const bool under_job = parent != known.end() && !under_holdfast;
    const bool outlives = process.parent != runner_ && asks_to_outlive_job(environment);
    const bool has_its_program = !arguments.empty() && arguments != runner_arguments_;
    const bool is_new_to_job =
        has_its_program && !outlives && (has_mark(environment) || is_started_by_runner(process));
    if (!is_new_to_job && !under_job && !found_before_.contains({process.id, process.start_time})) continue;

    const bool is_step = under_holdfast || (process.parent == runner_ && runner_ != first_process);
    const int inherited_step = under_job ? parent->second.step : 0;
    found.push_back({process, is_step ? process.id : inherited_step,
                     under_job && tells_its_children(parent->second), is_guarded,
                     is_guarded ? locker_of(parent->second, known) : std::nullopt,
                     outlives || (under_job && parent->second.is_to_outlive_job)});
    known.emplace(process.id, found.back());
    found_before_.emplace(process.id, process.start_time);
  }
  return found;
}

void JobProcesses::keep_track() {
  const auto processes = find();
  found_before_.clear();
  for (const JobProcess& process : processes) {
    if (!process.is_to_outlive_job) found_before_.emplace(process.id, process.start_time);
  }
}

std::vector<ProcessEntry> JobProcesses::candidates() const {
  auto processes = list_processes();
  std::erase_if(processes, [&](const ProcessEntry& process) {
    return process.ended || process.start_time < granted_.value_or(0);
  });
  std::ranges::sort(processes, {},
                    [](const ProcessEntry& process) { return std::tuple(process.start_time, process.id); });
  return processes;
}

bool JobProcesses::has_mark(const std::vector<std::string>& environment) const {
  return !entry_starting_with(mark_, environment).empty();
}

// A job says so by changing or removing the tracking id. An environment that is gone as a whole says nothing.
bool JobProcesses::asks_to_outlive_job(const std::vector<std::string>& environment) const {
  const std::string tracking = entry_starting_with(tracking_prefix, environment);
  return tracking != tracking_ && (!tracking.empty() || has_mark(environment));
}

// Git's bash on Windows starts its own programs with neither a parent nor the environment.
bool JobProcesses::is_started_by_runner(const ProcessEntry& process) const {
  return granted_ && runner_is_this_jobs_ && (process.parent == runner_ || is_watched_orphan(process));
}

}  // namespace holdfast
