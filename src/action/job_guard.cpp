#include "action/job_guard.h"

#include <fmt/core.h>

#include "action/announcement.h"
#include "action/job_stop.h"
#include "action/keeper_message.h"
#include "base/text.h"
#include "os/detach.h"
#include "os/guard_fork.h"
#include "os/local_socket.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// From TERM to KILL for what a job that has failed or was cancelled leaves running.
constexpr Duration leftover_grace = 10s;
/// Enough for two rounds of stopping.
constexpr Duration longest_dismissal = 45s;
constexpr Duration longest_request_to_guard = 2s;
/// Well within the 7.5 s for which the runner lets a cancelled step wait for its child.
constexpr Duration between_looks_at_the_job = 1s;
constexpr std::string_view green_job = "green";

std::string guard_socket_name(const std::string& keeper) { return "holdfast-guard-" + keeper; }

class Dismissal final : public Event {
public:
  explicit Dismissal(LocalListener listener) : listener_(std::move(listener)) {}

  bool is_set() override {
    if (!caller_) caller_ = listener_.accept();
    return caller_.has_value();
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {listener_.handle()}; }

  std::optional<LocalConnection> take_caller() { return is_set() ? std::move(caller_) : std::nullopt; }

private:
  LocalListener listener_;
  std::optional<LocalConnection> caller_;
};

/// The guard's own side.
class JobWatch {
public:
  JobWatch(JobProcesses& processes, const GuardOrder& order, Descriptor socket)
      : processes_(processes),
        order_(order),
        channel_(std::move(socket)),
        next_look_(clock_.now() + between_looks_at_the_job) {}

  void live(Dismissal& dismissal, Event& job_over) {
    for (;;) {
      while (const auto order = channel_.receive()) order_ = *order;
      if (!stop_ && (order_.stop_now || clock_.now() >= order_.ask)) {
        channel_.send(JobGuardReport::stopping);
        start_stopping(order_.force - order_.ask);
      }
      if (auto caller = dismissal.take_caller()) {
        answer(*caller);
        return;
      }
      look_if_due();

      // After the runner has died no step starts, but a running one must still be stopped on time.
      const bool over = job_over.is_set();
      if (over && std::ranges::none_of(processes_.find(), &JobProcess::stoppable)) return;
      Events wakeups{&dismissal};
      if (!channel_.closed()) wakeups.push_back(&channel_);
      if (!over) wakeups.push_back(&job_over);
      clock_.sleep_until(std::min({next_look_, stop_ ? never : order_.ask, over ? clock_.now() + 2s : never}),
                         wakeups);
    }
  }

private:
  void look_if_due() {
    if (clock_.now() < next_look_) return;
    if (stop_) {
      next_look_ = stop_->enforce();
    } else {
      processes_.keep_track();
      next_look_ = clock_.now() + between_looks_at_the_job;
    }
  }

  JobStop& start_stopping(Duration grace) {
    next_look_ = clock_.now();
    return stop_.emplace(processes_, std::min(clock_.now() + grace, order_.force), clock_);
  }

  void answer(LocalConnection& caller) {
    channel_.send(JobGuardReport::dismissed);
    clock_.sleep_until(clock_.now() + longest_request_to_guard, {&caller});
    StopReport report;
    if (stop_) stop_->finish(report);
    if (caller.message() != green_job) start_stopping(leftover_grace).finish(report);
    caller.send(encode_stop_report(report));
  }

  Clock& clock_ = real_clock();
  JobProcesses& processes_;
  GuardOrder order_;
  GuardChannel<JobGuardReport, GuardOrder> channel_;
  std::optional<JobStop> stop_;
  Instant next_look_;
};

std::optional<StopReport> dismiss_guard(const std::string& keeper, bool job_is_green, Clock& clock) {
  auto guard = LocalConnection::to(guard_socket_name(keeper));
  if (!guard) return std::nullopt;
  guard->send(job_is_green ? green_job : "");
  clock.sleep_until(clock.now() + longest_dismissal, {&*guard});
  return decode_stop_report(guard->message());
}

StopReport stop_without_guard(const std::string& keeper, Clock& clock) {
  if (!can_find_job_processes()) return {};
  JobProcesses processes(keeper, std::nullopt);
  StopReport report;
  JobStop(processes, clock.now() + leftover_grace, clock).finish(report);
  return report;
}

std::string list_of(const std::vector<std::string>& processes) {
  return shorten(join(processes, ", "), 1000);
}

}  // namespace

JobGuard::JobGuard(std::string keeper, const StopTimes& times, Events keepers_own, Event& job_over)
    : keeper_(std::move(keeper)),
      order_{times.ask, times.force},
      keepers_own_(std::move(keepers_own)),
      job_over_(job_over),
      processes_(keeper_, start_time_now()) {
  start();
}

void JobGuard::start() {
  // Made here, so that it listens before the step has ended.
  Dismissal dismissal(LocalListener(guard_socket_name(keeper_)));
  GuardFork guard = fork_guard([&](Descriptor socket) {
    close_standard_streams();
    for (const Event* event : keepers_own_) {
      for (const WaitHandle handle : event->handles()) const Descriptor closed(descriptor_of(handle));
    }
    JobWatch(processes_, order_, std::move(socket)).live(dismissal, job_over_);
  });
  channel_.emplace(std::move(guard.socket));
}

void JobGuard::extend(const StopTimes& times) {
  order_.ask = times.ask;
  order_.force = times.force;
  send_order();
}

void JobGuard::stop_job() {
  order_.stop_now = true;
  send_order();
}

bool JobGuard::has_acted() {
  while (const auto report = channel_ ? channel_->receive() : std::nullopt) {
    if (*report == JobGuardReport::stopping) acted_ = true;
    if (*report == JobGuardReport::dismissed) dismissed_ = true;
  }
  return acted_;
}

void JobGuard::send_order() {
  order_.stop_now = has_acted() || order_.stop_now;
  if (dismissed_ || job_over_.is_set()) return;
  if (channel_ && !channel_->closed()) {
    channel_->send(order_);
  } else {
    // Somebody has killed it.
    start();
  }
}

bool end_work_under_hold(const std::string& keeper, bool job_is_green, const Runtime& runtime) {
  auto report = dismiss_guard(keeper, job_is_green, runtime.clock);
  if (!report && (job_is_green || is_announced_as_released(keeper))) return true;
  if (!report) report = stop_without_guard(keeper, runtime.clock);
  if (!report->stopped.empty())
    runtime.log.info(fmt::format("Stopped this job's processes: {}.", list_of(report->stopped)));
  if (report->left.empty()) return true;
  runtime.log.error(fmt::format(
      "Could not stop {}, so the lock is not released, and frees itself when its time is up.\n  A process of "
      "another user, as under sudo, is out of reach. Stop it by hand. In future put the lock inside sudo, "
      "with its store and credentials: `sudo -E holdfast run --store URL NAME -- COMMAND`.",
      list_of(report->left)));
  return false;
}

}  // namespace holdfast
