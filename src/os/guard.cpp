#include "os/guard.h"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "os/process_table.h"
#include "os/system.h"

namespace holdfast {
namespace {

using ChannelToHoldfast = GuardChannel<GuardReport, GuardOrder>;

/// Between TERM and KILL once Holdfast has died. Whoever killed it wants the work gone.
constexpr Duration orphan_grace = 1s;

/// After the command's exit, for a `tee` to write its last lines or a daemon to reach `setsid`.
constexpr Duration straggler_timeout = 250ms;

/// Only children announce their end, so other descendants are looked for this often.
constexpr Duration straggler_poll = 20ms;

[[noreturn]] void become_command(const GuardPlan& plan, const ChannelToHoldfast& channel, pid_t guard) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == guard) {
    // Sent from here, so that nothing runs before Holdfast can know which group to stop.
    channel.send(CommandStarted{getpid()});
    if (plan.in_foreground) plan.terminal.lend_to(getpid());
    channel.send(exec_command(plan.command));
  }
  _exit(EXIT_FAILURE);
}

std::vector<ProcessEntry> live_descendants() {
  auto processes = list_descendants(getpid());
  std::erase_if(processes, [](const ProcessEntry& process) { return process.ended; });
  return processes;
}

/// Set when a child has ended or stopped since the last look. The guard keeps every signal blocked and has no
/// handler, which the thread sanitizer would never run in the fork of a threaded process.
class ChildChanges final : public Event {
public:
  ChildChanges() {
    // If the caller left SIGCHLD ignored, the command's status would be thrown away.
    std::signal(SIGCHLD, SIG_DFL);
    const sigset_t child_signal = only_signal(SIGCHLD);
    signals_ = Descriptor(signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC));
    if (!signals_) throw system_failure(Fault::unusable, "watch the command");
  }

  bool is_set() override {
    signalfd_siginfo change{};
    return read(signals_.get(), &change, sizeof change) > 0;
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {signals_.handle()}; }

private:
  Descriptor signals_;
};

class Guard {
public:
  Guard(pid_t command, const GuardOrder& order, ChannelToHoldfast& channel, ChildChanges& child_changes)
      : command_(command), order_(order), channel_(channel), child_changes_(child_changes) {}

  CommandEnded watch() {
    while (reap_children()) {
      if (status_ && only_exempt_remain()) {
        // For a member that forked and ended while the processes were being listed.
        kill(-command_, SIGKILL);
        break;
      }
      take_orders();
      enforce_times();
      clock_.sleep_until(next_look(),
                         channel_.closed() ? Events{&child_changes_} : Events{&child_changes_, &channel_});
    }
    return {status_.value_or(0), cause_};
  }

private:
  using Cause = CommandEnded::Cause;

  /// False once there are none. Orphans become the guard's children, so then no descendant is left either.
  bool reap_children() {
    for (;;) {
      int status = 0;
      const pid_t child = waitpid(-1, &status, WNOHANG | WUNTRACED);
      if (child <= 0) return child == 0;
      if (child == command_) note_change(status);
    }
  }

  void note_change(int status) {
    if (WIFSTOPPED(status)) {
      channel_.send(CommandSuspended{WSTOPSIG(status)});
      return;
    }
    status_ = status;
    spare_daemons_ = WIFEXITED(status) && !stopping();
    stragglers_until_ = clock_.now() + straggler_timeout;
  }

  void take_orders() {
    while (const auto order = channel_.receive()) {
      order_ = *order;
      if (order_.stop_now) stop(Cause::order, usual_grace());
    }
    if (channel_.closed()) stop(Cause::order, orphan_grace);
  }

  void enforce_times() {
    if (!stopping() && clock_.now() >= std::min(order_.ask, stragglers_until_)) {
      stop(Cause::time, usual_grace());
    }
    if (clock_.now() >= kill_at_) signal_remaining({SIGKILL});
  }

  /// The time for KILL only ever moves closer, so a late renewal does not save the command.
  void stop(Cause cause, Duration grace) {
    const bool asked_before = stopping();
    kill_at_ = std::min({kill_at_, clock_.now() + grace, order_.force});
    if (asked_before) return;
    if (!status_) cause_ = cause;
    signal_remaining({SIGTERM, SIGCONT});
  }

  void signal_remaining(std::initializer_list<int> signals) const {
    for (const int signal : signals) kill(-command_, signal);
    for (const ProcessEntry& process : live_descendants()) {
      if (process.group == command_ || is_exempt(process)) continue;
      for (const int signal : signals) kill(process.id, signal);
    }
  }

  /// An empty list proves nothing while the guard has children: it can miss a process that keeps forking.
  [[nodiscard]] bool only_exempt_remain() const {
    const auto processes = live_descendants();
    return !processes.empty() &&
           std::ranges::all_of(processes, [this](const ProcessEntry& process) { return is_exempt(process); });
  }

  [[nodiscard]] bool is_exempt(const ProcessEntry& process) const {
    return !process.stoppable || (spare_daemons_ && process.session != getsid(0));
  }

  [[nodiscard]] Instant next_look() const {
    const Instant now = clock_.now();
    if (now >= kill_at_) return now + straggler_poll;
    return std::min(stopping() ? kill_at_ : order_.ask, status_ ? now + straggler_poll : never);
  }

  [[nodiscard]] bool stopping() const { return kill_at_ != never; }
  [[nodiscard]] Duration usual_grace() const { return order_.force - order_.ask; }

  Clock& clock_ = real_clock();
  /// Its process, and its group.
  pid_t command_;
  GuardOrder order_;
  ChannelToHoldfast& channel_;
  ChildChanges& child_changes_;
  std::optional<int> status_;
  Instant stragglers_until_ = never;
  Instant kill_at_ = never;
  bool spare_daemons_ = false;
  Cause cause_ = Cause::itself;
};

GuardReport guard_command(const GuardPlan& plan, ChannelToHoldfast& channel) {
  // Holdfast may have been frozen since it last looked, and by now another may hold the lock.
  if (real_clock().now() >= plan.order.ask) return CommandEnded{.cause = CommandEnded::Cause::time};

  ChildChanges child_changes;
  const pid_t guard = getpid();
  const pid_t command = fork();
  if (command < 0) return StartFailure{StartFailure::Step::fork, errno};
  if (command == 0) become_command(plan, channel, guard);
  // Here too, so that the group exists whichever process runs first.
  setpgid(command, command);

  const CommandEnded ended = Guard(command, plan.order, channel, child_changes).watch();
  if (channel.closed()) plan.terminal.take_back_from(command);
  return ended;
}

}  // namespace

void live_as_guard(const GuardPlan& plan, Descriptor socket) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  ChannelToHoldfast channel(std::move(socket));
  channel.send(guard_command(plan, channel));
}

}  // namespace holdfast
