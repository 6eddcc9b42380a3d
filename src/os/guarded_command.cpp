#include "os/guarded_command.h"

#include <sys/wait.h>
#include <unistd.h>

#include "os/guard_fork.h"
#include "os/process_table.h"
#include "os/system.h"

namespace holdfast {

GuardedCommand::GuardedCommand(const GuardPlan& plan) : channel_(start_guard(plan)) {
  // The first report names the group, without which no signal could be passed on.
  real_clock().sleep_until(never, {&channel_});
  is_set();
}

GuardedCommand::~GuardedCommand() {
  channel_.hang_up();
  waitpid(guard_, nullptr, 0);
}

Descriptor GuardedCommand::start_guard(const GuardPlan& plan) {
  GuardFork guard = fork_guard([&](Descriptor socket) { live_as_guard(plan, std::move(socket)); });
  guard_ = guard.id;
  return std::move(guard.socket);
}

bool GuardedCommand::is_set() {
  while (const auto report = channel_.receive()) note(*report);
  if (channel_.closed() && !ended_) {
    kill_group();
    lost_guard_ = !start_failure_;
    ended_ = CommandEnded{.status = SIGKILL, .cause = CommandEnded::Cause::order};
  }
  return ended_ || suspension_;
}

void GuardedCommand::note(const GuardReport& report) {
  if (const auto* started = std::get_if<CommandStarted>(&report)) group_ = started->group;
  if (const auto* failure = std::get_if<StartFailure>(&report)) start_failure_ = *failure;
  if (const auto* suspended = std::get_if<CommandSuspended>(&report)) suspension_ = suspended->signal;
  if (const auto* end = std::get_if<CommandEnded>(&report)) ended_ = *end;
}

void GuardedCommand::order(const GuardOrder& order) const {
  channel_.send(order);
  // In case somebody has suspended the guard.
  kill(guard_, SIGCONT);
}

void GuardedCommand::signal(int signal) const {
  if (group_ != 0 && !ended_) kill(-group_, signal);
}

void GuardedCommand::kill_group() const {
  if (group_ == 0) return;
  const auto is_member = [this](const ProcessEntry& process) {
    return process.group == group_ && process.stoppable;
  };
  signal(SIGKILL);
  while (std::ranges::any_of(list_processes(), is_member)) {
    real_clock().sleep_until(real_clock().now() + 10ms, {});
  }
}

}  // namespace holdfast
