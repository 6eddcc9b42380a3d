#include "action/job_stop.h"

#include "os/file.h"
#include "os/paths.h"
#include "os/self.h"

namespace holdfast {
namespace {

/// Steps are not the guard's children, so it has to poll for them. A new step can run for this long.
constexpr Duration process_poll = 15ms;
constexpr Duration timeout_after_kill = 5s;
/// This is for a `holdfast run` in a step to give up its own lock, once its command has been killed.
constexpr Duration time_to_release = 2s;

/// GitHub's runner fails a step whose state file has a line that is no record, and shows that line. So the
/// step says why it ended, and fails even if it catches TERM and exits 0. Other runners would go on to the
/// next.
bool have_runner_fail(const ProcessEntry& step) {
  constexpr std::string_view variable = "GITHUB_STATE=";
  const std::string entry = entry_starting_with(variable, starting_environment(step.id));
  if (with_forward_slashes(entry).find("/_runner_file_commands/") == entry.npos) return false;
  const auto state = FileWriter::open_to_append(entry.substr(variable.size()));
  return state && state->write(
                      "\nHoldfast stopped this step, since the job has lost its lock. The lock's post step "
                      "says why.\n");
}

}  // namespace

JobStop::JobStop(JobProcesses& processes, Clock& clock) : processes_(processes), clock_(clock) {
  for (const JobProcess& process : processes_.find()) {
    if (!process.is_left_to_parent) stop(process, false);
    if (process.step != 0) first_steps_.insert(process.step);
  }
}

Instant JobStop::enforce(Instant force) {
  look_and_enforce(force);
  if (step_has_failed_ && std::ranges::none_of(last_found_, &JobProcess::stoppable)) return never;
  return clock_.now() + process_poll;
}

void JobStop::look_and_enforce(Instant force) {
  // A look takes long on a crowded machine. So that it cannot make KILL late, those who are known get it
  // first.
  const Instant early_force = force - last_look_took_;
  if (clock_.now() + process_poll >= early_force) enforce_on(last_found_, early_force - process_poll);
  const Instant started = clock_.now();
  last_found_ = targets();
  last_look_took_ = clock_.now() - started;
  enforce_on(last_found_, force);
}

// Parents come first, or a script would go on to its next line when its child ends.
void JobStop::enforce_on(const std::vector<JobProcess>& processes, Instant force) {
  for (const JobProcess& process : processes) {
    if (process.locker) lockers_.insert(process.locker->id);
  }
  for (const JobProcess& process : processes) {
    const bool in_new_step = process.step != 0 && !first_steps_.contains(process.step);
    const bool has_a_lock = lockers_.contains(process.id) || process.program == guard_name;
    if (in_new_step || clock_.now() - (has_a_lock ? time_to_release : 0s) >= force) {
      stop(process, true);
    } else if (!process.is_left_to_parent) {
      stop(process, false);
    }
  }
}

void JobStop::finish(StopReport& report, const std::function<Instant()>& force) {
  const Instant started = clock_.now();
  for (;;) {
    const Instant kill_at = force();
    look_and_enforce(kill_at);
    if (last_found_.empty() || clock_.now() - timeout_after_kill >= std::max(kill_at, started)) break;
    clock_.sleep_until(clock_.now() + process_poll, {});
  }
  report.left.clear();
  for (const JobProcess& process : targets()) {
    report.left.push_back(describe(process));
    signalled_.erase(report.left.back());
  }
  report.stopped.insert(report.stopped.end(), signalled_.begin(), signalled_.end());
}

std::vector<JobProcess> JobStop::targets() {
  auto processes = processes_.find();
  // After a failure the runner starts only the steps that ask for that, as with `if: always()`.
  std::erase_if(processes, [&](const JobProcess& process) {
    return step_has_failed_ && process.step != 0 && !stopped_steps_.contains(process.step);
  });
  return processes;
}

void JobStop::stop(const JobProcess& process, bool by_force) {
  // This comes before the signal, since the runner reads the file as soon as the step has ended.
  const bool runner_fails_it = process.is_step() && stopped_steps_.insert(process.id).second &&
                               have_runner_fail(process.locker.value_or(process));
  if (!(by_force ? force_to_stop(process) : ask_once(process))) return;
  signalled_.insert(describe(process));
  if (process.is_step() && (runner_fails_it || by_force || !process.handles_stop)) step_has_failed_ = true;
}

// A command is asked through its Holdfast, which then knows that the work was cut short whatever its exit
// code. A second TERM would make some tools skip their tidying.
bool JobStop::ask_once(const JobProcess& process) {
  if (process.is_guarded && !process.locker) return process.stoppable;
  const ProcessEntry asked = process.locker.value_or(process);
  return asked_.insert(asked.id).second ? ask_to_stop(asked) : process.stoppable;
}

}  // namespace holdfast
