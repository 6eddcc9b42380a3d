// A command under a guard, as Holdfast sees it.
#include "os/supervised.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"
#include "os/posix/family.h"
#include "os/posix/guard_messages.h"
#include "os/posix/output_tap.h"
#include "os/posix/signal_queue.h"
#include "os/system.h"

namespace holdfast {
namespace {

bool is_in_foreground() {
  const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
  return tcgetpgrp(terminal.get()) == getpgrp();
}

class GuardedCommand final : public Supervised {
public:
  GuardedCommand(const Command& command, const Supervision& supervision, Interrupts& interrupts, Log& log)
      : interrupts_(interrupts), log_(log), guard_(start_guard(command, supervision)) {
    understudy_->note_guard(guard_.process_id());
  }
  GuardedCommand(const GuardedCommand&) = delete;
  GuardedCommand& operator=(const GuardedCommand&) = delete;

  ~GuardedCommand() override {
    if (!ended_) order({guard_order::stop});
    while (!ended_) {
      real_clock().sleep_until(never, {&guard_.connection()});
      take_reports();
    }
  }

  void extend(const StopTimes& times) override {
    order({guard_order::extend, field(times.ask), field(times.force)});
  }

  void stop() override { order({guard_order::stop}); }

  std::optional<Exit> exit() override {
    take_reports();
    while (const auto interrupt = interrupts_.take()) pass_on(static_cast<int>(*interrupt));
    while (const auto signal = harmless_signals_.take()) pass_on(*signal);
    while (const auto signal = ignored_signals_.take()) tell_guard_of(*signal);
    if (!ended_) {
      // Holdfast follows the command, so that it goes on renewing for one that ignores Ctrl-Z.
      if (suspension_ && command_is_suspended_) suffer(*std::exchange(suspension_, std::nullopt));
      return std::nullopt;
    }
    output_.reset();
    errors_.reset();
    // The caller's shell decides whether Ctrl-C ends its script by whether the command died of it.
    if (!ended_->by_signal) forget_queued(SIGINT);
    ended_->exit.was_interrupted = was_interrupted_;
    return ended_->exit;
  }

  bool is_set() override { return any_set(events()); }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return handles_; }

private:
  Events events() { return {&guard_.connection(), &interrupts_, &harmless_signals_, &ignored_signals_}; }

  Helper start_guard(const Command& command, const Supervision& supervision) {
    GuardPlan plan{command, supervision.times, supervision.grace, inheritance()};
    std::vector<WaitHandle> kept_open = supervision.kept_open;
    const auto tap = [&](std::optional<OutputTap>& slot, Stream stream, const Sink& listener) {
      if (!listener) return -1;
      kept_open.push_back(slot.emplace(stream, listener).input().handle());
      return descriptor_of(kept_open.back());
    };
    plan.output = tap(output_, Stream::output, supervision.output);
    plan.errors = tap(errors_, Stream::errors, supervision.errors);
    understudy_->prepare(plan, kept_open);
    // The command may start, and be sent one of these, before their queue exists.
    keep_pending_if_ignored(fatal_signals());
    return Helper::start(
        {guard_name, command_guard_role, encode_guard_plan(plan), kept_open, /*detached=*/false});
  }

  void order(const Message& message) {
    if (ended_) return;
    guard_.connection().send(message);
    guard_.resume();
  }

  void pass_on(int signal) {
    was_interrupted_ = was_interrupted_ || asks_to_stop(signal);
    if (suspends(signal)) suspension_ = signal;
    if (signal == SIGCONT) suspension_.reset();
    tell_guard_of(signal);
  }

  void tell_guard_of(int signal) { order({guard_order::signal, field(signal), field(real_clock().now())}); }

  /// An editor suspends itself on Ctrl-Z, and the shell takes the terminal back only once Holdfast has too.
  void note_suspension(int signal) {
    command_is_suspended_ = true;
    if (suspends(signal) && is_in_foreground()) suspension_ = signal;
  }

  void take_reports() {
    while (const auto message = guard_.connection().receive()) {
      MessageReader report(*message);
      const std::string kind = report.text();
      if (kind == guard_report::suspended) note_suspension(static_cast<int>(report.number()));
      if (kind == guard_report::resumed) command_is_suspended_ = false;
      if (kind == guard_report::ended) ended_ = decode_exit(report);
      if (kind == guard_report::waiting) {
        log_.info(fmt::format("The command has ended. Keeping the lock until these have tidied up: {}.",
                              shorten(join(report.list(), ", "), 1000)));
      }
    }
    if (has_reaped_guard_ || (!ended_ && !guard_.connection().closed())) return;
    // A guard that has reported still has copies of the connections that the lock rests on.
    guard_.wait_for_exit();
    has_reaped_guard_ = true;
    if (ended_) return;
    Exit exit{.code = exit_code_of(Interrupt{SIGKILL}),
              .lost_guard = true,
              .still_running = understudy_->kill_orphans()};
    exit.at = real_clock().now();
    ended_ = {std::move(exit), true};
  }

  Interrupts& interrupts_;
  Log& log_;
  /// It comes before the guard, or an early Ctrl-Z would suspend Holdfast alone.
  SignalQueue harmless_signals_{harmless_signals()};
  std::unique_ptr<Understudy> understudy_ = Understudy::create();
  std::optional<OutputTap> output_;
  std::optional<OutputTap> errors_;
  Helper guard_;
  /// The command may catch these all the same. It comes after the guard, which has to inherit the ignoring.
  SignalQueue ignored_signals_{fatal_signals(), SignalQueue::Those::ignored};
  std::vector<WaitHandle> handles_ = handles_of(events());

  std::optional<GuardedExit> ended_;
  bool has_reaped_guard_ = false;
  bool was_interrupted_ = false;
  /// The signal by which Holdfast was asked to suspend itself, until it has or is resumed.
  std::optional<int> suspension_;
  bool command_is_suspended_ = false;
};

}  // namespace

std::unique_ptr<Supervised> supervise(const Command& command, const Supervision& supervision,
                                      Interrupts& interrupts, Log& log) {
  return std::make_unique<GuardedCommand>(command, supervision, interrupts, log);
}

}  // namespace holdfast
