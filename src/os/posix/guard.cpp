// The guard is the command's parent, and keeps hold of whatever the command's descendants leave behind. So it
// knows when all of the work is gone, and stops that work on time whether Holdfast is busy, frozen or dead.
#include <sys/wait.h>
#include <unistd.h>

#include "os/posix/command_start.h"
#include "os/posix/family.h"
#include "os/posix/kernel.h"
#include "os/posix/process_tree.h"
#include "os/posix/sent_signals.h"
#include "os/posix/signal_queue.h"
#include "os/streams.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The default grace once Holdfast has died. Whoever killed it wants the work gone.
constexpr Duration grace_without_holdfast = 1s;

/// After the command's exit, this is for a `tee` to write its last lines or a daemon to reach `setsid`.
constexpr Duration leftover_timeout = 250ms;

/// Nothing announces that a process has lost its parent, so the guard looks this often.
constexpr Duration orphan_poll = 20ms;

/// A person who has pressed Ctrl-C is told after this long why Holdfast has not ended.
constexpr Duration silent_wait = 2s;

/// The last report is short, so this is reached only if Holdfast is frozen.
constexpr Duration report_timeout = 5s;

/// A witness may get no processor for a while, and giving up on it makes the command get a signal twice.
constexpr Duration longest_wait_for_witness = 1s;
constexpr Duration shortest_wait_for_witness = 50ms;

constexpr int most_orders_in_a_round = 1000;

class CommandGuard {
public:
  CommandGuard(const GuardPlan& plan, Connection& holdfast)
      : plan_(plan), holdfast_(holdfast), times_(plan.times), family_(Family::found(plan)), start_(plan) {}

  GuardedExit run() {
    family_->note_command(start_.id());
    witness_.emplace(family_->descriptors(), [this] { family_->outlive_guard(); });
    // In a session of its own, the guard survives what kills the caller's group. It also leaves that group
    // as orphaned or not as it would be without Holdfast, which decides what Ctrl-Z does.
    setsid();
    close_standard_streams();
    start_.let_go();
    while (start_.id() > 0 && look_after_work()) {
      Events wakeups{child_changes_.get()};
      if (!holdfast_is_gone_) wakeups.push_back(&holdfast_);
      clock_.sleep_until(std::min(next_look(), family_->keep_track()), wakeups);
    }
    ended_.exit.at = clock_.now();
    ended_.exit.start_failure = start_.failure();
    return ended_;
  }

private:
  void reap_children() {
    for (;;) {
      int status = 0;
      const pid_t child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED);
      if (child <= 0) return;
      const bool has_ended = WIFEXITED(status) || WIFSIGNALED(status);
      if (witness_ && child == witness_->id() && has_ended) witness_->note_end();
      if (child != start_.id()) continue;
      if (has_ended) {
        note_end_of_command(status);
      } else {
        holdfast_.send(WIFSTOPPED(status) ? Message{guard_report::suspended, field(WSTOPSIG(status))}
                                          : Message{guard_report::resumed});
      }
    }
  }

  void note_end_of_command(int status) {
    command_ended_ = clock_.now();
    ended_.by_signal = WIFSIGNALED(status);
    ended_.exit.code = ended_.by_signal ? exit_code_of(Interrupt{WTERMSIG(status)}) : WEXITSTATUS(status);
    // A command that ends well soon after a reload or a Ctrl-C has made other use of that signal.
    const int signal = signal_for_leftovers();
    const bool was_cut_short =
        ended_.by_signal || signal == SIGTERM || (signal != 0 && ended_.exit.code != 0);
    spares_daemons_ = !was_cut_short && !is_stopping_;
  }

  /// False once nothing is left to wait for.
  bool look_after_work() {
    reap_children();
    take_orders();
    if (clock_.now() >= times_.ask && !is_out_of_time_) run_out_of_time();
    if (!command_has_ended() && !is_stopping_ && clock_.now() < kill_at()) return true;

    std::vector<ProcessEntry> work = list_work();
    if (work.empty() && command_has_ended()) {
      // With the witness gone, any descendant that is left is a daemon.
      witness_.reset();
      reap_children();
      return !list_work().empty() || waits_for_unseen_member();
    }
    unseen_since_ = never;
    if (clock_.now() >= kill_at()) return kill_work(work);
    std::erase_if(work, [](const ProcessEntry& process) { return process.ended; });
    is_stopping_ ? ask_to_stop(work, SIGTERM) : look_after_leftovers(work);
    return true;
  }

  /// One that stays out of sight cannot be stopped, so the lock is then left to its lease.
  bool waits_for_unseen_member() {
    if (!family_->has_unseen_member()) return false;
    unseen_since_ = std::min(unseen_since_, clock_.now());
    if (clock_.now() < unseen_since_ + unseen_member_timeout) return true;
    ended_.exit.still_running = {unseen_process};
    return false;
  }

  /// The heads of the family that the lock is kept for. One that has just ended counts, since it may have
  /// started another.
  std::vector<ProcessEntry> list_work() {
    std::vector<ProcessEntry> work = family_->heads();
    std::erase_if(work, [&](const ProcessEntry& process) {
      return (witness_ && process.id == witness_->id()) || (!process.ended && is_spared(process));
    });
    return work;
  }

  /// The guard of a nested Holdfast has a session of its own too, but it is no daemon: work runs under it.
  [[nodiscard]] bool is_spared(const ProcessEntry& process) const {
    return spares_daemons_ && process.session != session_ && process.program != guard_name;
  }

  /// Each signal takes a moment, so only one is passed on in a round. A flood holds up no timer or renewal.
  void take_orders() {
    for (int taken = 0; taken < most_orders_in_a_round; ++taken) {
      const auto order = holdfast_.receive();
      if (!order) break;
      obey(MessageReader(*order));
    }
    if (!holdfast_is_gone_ && holdfast_.closed()) {
      holdfast_is_gone_ = true;
      start_stopping(plan_.grace.value_or(grace_without_holdfast));
    }
    if (const auto signal = signals_.take(witness_ ? &*witness_ : nullptr, deadline_for_witness()))
      pass_on(*signal);
  }

  /// A frozen witness must hold up no timer, nor the renewal that would put that timer off.
  [[nodiscard]] Instant deadline_for_witness() const {
    const Instant now = clock_.now();
    return now + std::clamp((next_timer() - now) / 2, shortest_wait_for_witness, longest_wait_for_witness);
  }

  void obey(MessageReader order) {
    const std::string kind = order.text();
    if (kind == guard_order::signal) {
      const auto signal = static_cast<int>(order.number());
      signals_.add(signal, order.instant());
    }
    if (kind == guard_order::stop) start_stopping(plan_.grace.value_or(default_grace));
    if (kind == guard_order::extend) {
      const StopTimes times{order.instant(), order.instant()};
      // A renewal that comes too late does not save work that has been asked to stop.
      if (!is_out_of_time_ || times.ask <= clock_.now()) times_ = times;
    }
  }

  void pass_on(const SentSignal& sent) {
    const auto [signal, reached_group] = sent;
    // A signal that the caller ignores, as under nohup, asks nothing of Holdfast.
    if (!is_ignored(signal)) note_request(signal, reached_group);
    // The signal may have ended the command meanwhile.
    reap_children();
    for (const ProcessEntry& process : list_work()) {
      const bool is_meant = command_has_ended() || process.id == start_.id();
      if (!is_meant || (reached_group && process.group == group_)) continue;
      if (is_ignored(signal)) {
        kill(process.id, signal);
      } else {
        requests_.pass_on(process, signal);
      }
    }
  }

  void note_request(int signal, bool reached_group) {
    if (reached_group && (asks_to_stop(signal) || !last_signal_ || !asks_to_stop(*last_signal_)))
      requests_.note_group_signal(signal);
    if (asks_to_stop(signal) || signal_for_leftovers() == 0) {
      last_signal_ = signal;
      last_signal_at_ = clock_.now();
    }
    if (asks_to_stop(signal) && plan_.grace) kill_by_ = std::min(kill_by_, clock_.now() + *plan_.grace);
  }

  void run_out_of_time() {
    is_out_of_time_ = true;
    ended_.exit.stopped_by_times = !command_has_ended() || signal_for_leftovers() != 0;
    if (ended_.exit.stopped_by_times) start_stopping(Duration::max());
  }

  void start_stopping(Duration grace) {
    is_stopping_ = true;
    spares_daemons_ = spares_daemons_ && command_has_ended();
    if (grace != Duration::max()) kill_by_ = std::min(kill_by_, clock_.now() + grace);
  }

  /// The signal that cut the command short, if one did. Its leftovers are then part of the work.
  [[nodiscard]] int signal_for_leftovers() const {
    if (!last_signal_) return 0;
    const bool died_of_it = ended_.by_signal && ended_.exit.code == exit_code_of(Interrupt{*last_signal_});
    const bool is_recent =
        std::min(command_ended_, clock_.now()) < last_signal_at_ + longest_effect_of_a_signal;
    return died_of_it || (asks_to_stop(*last_signal_) && is_recent) ? *last_signal_ : 0;
  }

  void look_after_leftovers(const std::vector<ProcessEntry>& leftovers) {
    const int signal = signal_for_leftovers();
    const Duration since_end = clock_.now() - command_ended_;
    if (since_end < leftover_timeout && !(signal != 0 && ended_.by_signal)) return;
    if (signal != 0) {
      ask_to_stop(leftovers, signal);
      if (since_end >= silent_wait && !leftovers.empty() && !std::exchange(said_waiting_, true))
        holdfast_.send({guard_report::waiting, field(describe_all(leftovers))});
      return;
    }
    ended_.exit.leftovers = describe_all(leftovers);
    start_stopping(plan_.grace.value_or(default_grace));
    ask_to_stop(leftovers, SIGTERM);
  }

  /// Only the heads of the family are asked. A parent knows best when its children should stop.
  void ask_to_stop(const std::vector<ProcessEntry>& work, int signal) {
    for (const ProcessEntry& process : work) {
      if (!requests_.ask_once(process, signal)) ended_.exit.was_out_of_reach = true;
    }
  }

  /// False if only leftovers that may not be killed remain.
  bool kill_work(const std::vector<ProcessEntry>& work) {
    family_->kill(work, [this](const ProcessEntry& process) { return is_spared(process); });
    const auto is_out_of_reach = [](const ProcessEntry& process) {
      return !process.ended && !process.stoppable;
    };
    if (std::ranges::any_of(work, is_out_of_reach)) ended_.exit.was_out_of_reach = true;
    if (!command_has_ended() || !std::ranges::all_of(work, is_out_of_reach)) return true;
    ended_.exit.still_running = describe_all(work);
    return false;
  }

  static std::vector<std::string> describe_all(const std::vector<ProcessEntry>& processes) {
    std::vector<std::string> labels;
    for (const ProcessEntry& process : processes) labels.push_back(describe(process));
    return labels;
  }

  [[nodiscard]] bool command_has_ended() const { return command_ended_ != never; }
  [[nodiscard]] Instant kill_at() const { return std::min(kill_by_, times_.force); }

  [[nodiscard]] Instant next_timer() const {
    return is_out_of_time_ ? kill_at() : std::min(kill_at(), times_.ask);
  }

  [[nodiscard]] Instant next_look() const {
    const Instant now = clock_.now();
    if (!signals_.empty()) return now;
    const Instant timer = next_timer();
    if (!command_has_ended() && !is_stopping_ && now < kill_at()) return timer;
    return now < timer ? std::min(timer, now + orphan_poll) : now + orphan_poll;
  }

  Clock& clock_ = real_clock();
  const GuardPlan& plan_;
  Connection& holdfast_;
  StopTimes times_;
  /// The caller's process group and session, which the command starts in.
  pid_t group_ = getpgrp();
  pid_t session_ = getsid(0);
  std::unique_ptr<Event> child_changes_ = watch_children();
  std::unique_ptr<Family> family_;
  CommandStart start_;
  std::optional<Witness> witness_;
  SentSignals signals_;
  StopRequests requests_{group_};

  GuardedExit ended_;
  Instant command_ended_ = never;
  Instant unseen_since_ = never;
  /// The latest signal that Holdfast was sent, unless a request to stop came shortly before.
  std::optional<int> last_signal_;
  Instant last_signal_at_;
  /// Holdfast itself wants the work to stop.
  bool is_stopping_ = false;
  bool is_out_of_time_ = false;
  /// The end of the grace, if that has begun.
  Instant kill_by_ = never;
  bool spares_daemons_ = false;
  bool holdfast_is_gone_ = false;
  bool said_waiting_ = false;
};

}  // namespace

int guard_command(Assignment assignment) {
  const GuardPlan plan = decode_guard_plan(assignment.details);
  // If the caller left SIGCHLD ignored, the command's status would be thrown away.
  std::signal(SIGCHLD, SIG_DFL);
  // Holdfast may have been frozen since it last looked, and by now another may hold the lock.
  const Instant now = real_clock().now();
  const GuardedExit ended = now >= plan.times.ask ? GuardedExit{{.at = now, .stopped_by_times = true}}
                                                  : CommandGuard(plan, assignment.starter).run();
  assignment.starter.send(encode_exit(ended), real_clock().now() + report_timeout);
  return 0;
}

}  // namespace holdfast
