#include "chaos/caller.h"

#include <csignal>

namespace holdfast::testing {
namespace {

Words run_arguments(const CallerPlan& plan, const TracedWork& work) {
  const Words options{"run", short_lease_option, "--grace", short_grace,
                      plan.shared ? "--shared" : "--exclusive"};
  return concat(concat(options, plan.arguments), concat({"--"}, work.command()));
}

void signal_each(const std::vector<pid_t>& processes, int signal) {
  for (const pid_t process : processes) kill(process, signal);
}

}  // namespace

ChaosCaller::ChaosCaller(const LockClient& client, const CallerPlan& plan)
    : ChaosCaller(client, plan, std::make_unique<TracedWork>(plan.work)) {}

ChaosCaller::ChaosCaller(const LockClient& client, CallerPlan plan, std::unique_ptr<TracedWork> work)
    : Process(client.command(run_arguments(plan, *work))), plan_(std::move(plan)), work_(std::move(work)) {}

bool ChaosCaller::advance() {
  if (!started_ && plan_.length && has_held()) {
    started_ = true;
    work_until(seen_now() + *plan_.length);
  }
  if (seen_now() < work_until_) return false;
  if (started_) work_->finish();
  if (running()) return false;
  // A descendant that got away is watched for long enough to overlap the next holder.
  if (!exited_at_) exited_at_ = seen_now();
  return !work_->has_live_process() || seen_now() > *exited_at_ + past_the_lease;
}

void ChaosCaller::freeze() {
  frozen_at_ = seen_now();
  signal(SIGSTOP);
  for (const ProcessEntry& process : list_descendants({pid()}))
    (process.parent == pid() ? frozen_guard_ : frozen_command_).push_back(process.id);
  signal_each(frozen_guard_, SIGSTOP);
  signal_each(frozen_command_, SIGSTOP);
}

void ChaosCaller::thaw_command() {
  if (!frozen_command_.empty()) work_->finish();
  signal_each(std::exchange(frozen_command_, {}), SIGCONT);
}

void ChaosCaller::thaw_the_rest() {
  // With no guard it was only waiting, and has no excuse for whatever it does next.
  if (!frozen_guard_.empty()) note({frozen_at_, seen_now()});
  signal_each(std::exchange(frozen_guard_, {}), SIGCONT);
  signal(SIGCONT);
}

std::optional<SeenHold> ChaosCaller::hold() const {
  auto seen = work_->hold(plan_.number);
  if (!seen) return std::nullopt;
  seen->shared = plan_.shared;
  seen->lapses = lapses_;
  return seen;
}

}  // namespace holdfast::testing
