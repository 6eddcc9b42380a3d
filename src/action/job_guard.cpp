#include "action/job_guard.h"

#include <fmt/core.h>

#include <utility>

#include "action/announcement.h"
#include "action/job_stop.h"
#include "os/system.h"
#include "run/guarded_run.h"

namespace holdfast {
namespace {

/// A guard that is at work says so every second, so one that is silent for this long is frozen.
constexpr Duration longest_silence_of_guard = 20s;

std::optional<DismissalReport> dismiss_guard(const std::string& keeper, bool job_is_green, Clock& clock) {
  auto guard = Connection::to(job_guard_address(keeper));
  if (!guard) return std::nullopt;
  guard->send({job_is_green ? job_guard_says::job_is_green : ""});
  while (auto message = guard->receive_by(clock.now() + longest_silence_of_guard)) {
    MessageReader fields(std::move(*message));
    if (fields.text() == job_guard_says::dismissed) return read_dismissal_report(fields);
  }
  return std::nullopt;
}

StopReport stop_without_guard(const std::string& keeper, Clock& clock) {
  if (!can_find_job_processes()) return {};
  JobProcesses processes(keeper, find_parent_of_steps(), std::nullopt);
  StopReport report;
  JobStop(processes, clock).finish(report, [force = clock.now() + default_grace] { return force; });
  return report;
}

}  // namespace

JobGuard::JobGuard(JobGuardPlan plan, std::vector<WaitHandle> connections, JobEnd& job_end)
    : plan_(std::move(plan)), connections_(std::move(connections)), job_end_(job_end) {
  start();
}

void JobGuard::start() {
  process_ =
      Helper::start({guard_name, job_guard_role, encode_job_guard_plan(plan_, job_end_), connections_});
  // It has to be listening before the step ends, or a later step could not dismiss it.
  if (process_->connection().receive_by(real_clock().now() + longest_silence_of_guard)) return;
  process_.reset();
  throw Error(Fault::unusable,
              "Could not start lock-guard, the process that stops the job if the lock is lost.",
              "Check whether the runner ran out of memory.");
}

Events JobGuard::events() {
  return process_ && !dismissed_ && !job_end_.is_set() ? Events{&process_->connection()} : Events{};
}

void JobGuard::follow(const StopTimes& times, Log& log) {
  // A renewal that comes too late does not save a job that has been asked to stop.
  if (!has_acted() || times.ask <= real_clock().now()) plan_.times = times;
  if (dismissed_ || job_end_.is_set()) return;
  if (process_ && !process_->connection().closed()) {
    process_->connection().send({field(plan_.times.ask), field(plan_.times.force)});
    process_->resume();
    return;
  }
  if (process_) std::exchange(process_, std::nullopt)->wait_for_exit();
  try {
    start();
  } catch (const Error& error) {
    log.warning(error.what());
  }
}

bool JobGuard::has_acted() {
  while (const auto report = process_ ? process_->connection().receive() : std::nullopt) {
    acted_ = acted_ || *report == Message{job_guard_says::stopping};
    dismissed_ = dismissed_ || *report == Message{job_guard_says::dismissed};
  }
  return acted_;
}

EndOfWork end_work_under_hold(const std::string& keeper, bool job_is_green, const Runtime& runtime) {
  auto report = dismiss_guard(keeper, job_is_green, runtime.clock);
  if (!report && (job_is_green || is_announced_as_released(keeper))) return {};
  if (!report) report = {stop_without_guard(keeper, runtime.clock)};
  const auto& [stopped, left] = report->processes;
  if (!stopped.empty()) runtime.log.info(fmt::format("Stopped this job's processes: {}.", list_of(stopped)));
  if (!left.empty()) runtime.log.error(unstoppable_message(left));
  return {!left.empty(), report->lease};
}

}  // namespace holdfast
