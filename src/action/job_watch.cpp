#include "action/job_watch.h"

#include "os/streams.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration longest_request_to_guard = 2s;
/// This is well within the 7.5 s for which the runner lets a cancelled step wait for its child.
constexpr Duration between_looks_at_the_job = 1s;

class JobWatch {
public:
  JobWatch(const JobGuardPlan& plan, JobEnd job_end, Connection& keeper)
      : plan_(plan),
        times_(plan.times),
        job_end_(std::move(job_end)),
        keeper_(keeper),
        processes_(plan.keeper, plan.parent_of_steps, plan.granted),
        dismissal_(job_guard_address(plan.keeper)),
        next_look_(clock_.now() + between_looks_at_the_job) {}

  void live() {
    keeper_.send({job_guard_says::at_work});
    for (;;) {
      take_times();
      if (!stop_ && clock_.now() >= times_.ask) {
        keeper_.send({job_guard_says::stopping});
        stop_.emplace(processes_, clock_);
        next_look_ = clock_.now();
      }
      if (auto caller = dismissal_.accept()) return answer(*caller);
      look_if_due();

      // After the runner has died no step starts, but a running one must still be stopped on time.
      const bool is_over = job_end_.is_set();
      if (is_over && std::ranges::none_of(processes_.find(), &JobProcess::stoppable)) return;
      Events wakeups{&dismissal_};
      if (!keeper_.closed()) wakeups.push_back(&keeper_);
      const Instant next_round = std::min(next_look_, clock_.now() + between_looks_at_the_job);
      clock_.sleep_until(stop_ ? next_round : std::min(next_round, times_.ask), wakeups);
    }
  }

private:
  void take_times() {
    while (const auto message = keeper_.receive()) {
      MessageReader fields(*message);
      const StopTimes times{fields.instant(), fields.instant()};
      // A renewal that comes too late does not save a job that has been asked to stop.
      if (!stop_ || times.ask <= clock_.now()) times_ = times;
    }
  }

  void look_if_due() {
    if (clock_.now() < next_look_) return;
    if (stop_) {
      next_look_ = stop_->enforce(times_.force);
    } else {
      processes_.keep_track();
      next_look_ = clock_.now() + between_looks_at_the_job;
    }
  }

  void answer(Connection& caller) {
    const bool job_is_green =
        caller.receive_by(clock_.now() + longest_request_to_guard) == Message{job_guard_says::job_is_green};
    // The keeper goes on renewing while the job's processes tidy up.
    const auto force_by = [&](Instant end_of_grace) {
      return [&, end_of_grace, next_word = Instant()]() mutable {
        take_times();
        if (clock_.now() >= next_word) {
          caller.send({job_guard_says::at_work});
          next_word = clock_.now() + between_looks_at_the_job;
        }
        return std::min(end_of_grace, times_.force);
      };
    };
    StopReport report;
    if (stop_) stop_->finish(report, force_by(never));
    if (!job_is_green) JobStop(processes_, clock_).finish(report, force_by(clock_.now() + plan_.grace));
    keeper_.send({job_guard_says::dismissed});
    caller.send({job_guard_says::dismissed, field(report.stopped), field(report.left),
                 field(static_cast<int>(lease_seen()))},
                clock_.now() + longest_request_to_guard);
  }

  [[nodiscard]] LeaseSeen lease_seen() const {
    if (stop_) return LeaseSeen::stopped_job;
    return clock_.now() < times_.force ? LeaseSeen::good : LeaseSeen::unknown;
  }

  Clock& clock_ = real_clock();
  const JobGuardPlan& plan_;
  StopTimes times_;
  JobEnd job_end_;
  Connection& keeper_;
  JobProcesses processes_;
  Listener dismissal_;
  std::optional<JobStop> stop_;
  Instant next_look_;
};

}  // namespace

Message encode_job_guard_plan(const JobGuardPlan& plan, const JobEnd& job_end) {
  return {plan.keeper,       field(plan.times.ask),       field(plan.times.force),
          field(plan.grace), field(plan.parent_of_steps), field(plan.granted),
          job_end.as_field()};
}

std::string job_guard_address(const std::string& keeper) { return "holdfast-guard-" + keeper; }

DismissalReport read_dismissal_report(MessageReader& fields) {
  return {{fields.list(), fields.list()}, static_cast<LeaseSeen>(fields.number())};
}

int guard_job(Assignment assignment) {
  close_standard_streams();
  MessageReader& fields = assignment.details;
  const JobGuardPlan plan{fields.text(),
                          {fields.instant(), fields.instant()},
                          fields.duration(),
                          static_cast<int>(fields.number()),
                          fields.number()};
  JobWatch(plan, JobEnd(real_clock(), MessageReader(fields.list())), assignment.starter).live();
  return 0;
}

}  // namespace holdfast
