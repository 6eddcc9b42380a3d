#include "chaos/caller.h"

#include <csignal>

#include "os/process_table.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

Words run_arguments(const CallerPlan& plan) {
  const Words options{"run", short_lease_option, plan.shared ? "--shared" : "--exclusive"};
  return concat(concat(options, plan.arguments),
                {"--", source_dir() / "tests/chaos/work", plan.ignores_term ? "ignores" : "obeys",
                 plan.shared ? "" : std::to_string(plan.counter_port)});
}

void signal_each(const std::vector<pid_t>& processes, int signal) {
  for (const pid_t process : processes) kill(process, signal);
}

}  // namespace

SeenTime seen_now() {
  return std::chrono::floor<SeenTime>(std::chrono::system_clock::now().time_since_epoch());
}

ChaosCaller::ChaosCaller(const LockClient& client, CallerPlan plan)
    : Process(client.command(run_arguments(plan)), {.keep_input_open = true}), plan_(std::move(plan)) {}

bool ChaosCaller::advance() {
  if (!started_ && has_held()) {
    started_ = true;
    work_until(seen_now() + plan_.work);
  }
  if (seen_now() < work_until_) return false;
  if (started_) close_input();
  return !running();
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
  if (!frozen_command_.empty()) close_input();
  signal_each(std::exchange(frozen_command_, {}), SIGCONT);
}

void ChaosCaller::thaw_the_rest() {
  // With no guard it was only waiting, and has no excuse for whatever it does next.
  if (!frozen_guard_.empty()) note({frozen_at_, seen_now()});
  signal_each(std::exchange(frozen_guard_, {}), SIGCONT);
  signal(SIGCONT);
}

std::optional<SeenHold> ChaosCaller::hold() const {
  const auto lines = split(out(), '\n');
  if (lines.size() < 2) return std::nullopt;
  const auto grant = split(lines[0], ' ');
  return SeenHold{.caller = plan_.number,
                  .slot = std::stoul(grant.at(1)),
                  .shared = plan_.shared,
                  .fence = grant.at(2) == "none" ? std::nullopt : std::optional(std::stoll(grant[2])),
                  .granted = std::chrono::milliseconds(std::stoll(split(grant[0], '.').at(1))),
                  .first = SeenTime(std::stoll(lines[1])),
                  .last = SeenTime(std::stoll(lines.back())),
                  .lapses = lapses_};
}

}  // namespace holdfast::testing
