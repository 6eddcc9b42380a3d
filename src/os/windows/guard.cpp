// The guard starts the command in a job, which keeps all of its descendants. So it knows when all of the work
// is gone, and it stops that work on time whether Holdfast is busy, frozen or dead.
#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "os/command_fields.h"
#include "os/process_table.h"
#include "os/streams.h"
#include "os/system.h"
#include "os/windows/console.h"
#include "os/windows/console_events.h"
#include "os/windows/guard_messages.h"
#include "os/windows/job_object.h"
#include "os/windows/process_start.h"

namespace holdfast {
namespace {

/// The default grace once Holdfast has died. Whoever killed it wants the work gone.
constexpr Duration grace_without_holdfast = 1s;

/// After the command's exit, this is for the end of a pipeline to write its last lines.
constexpr Duration leftover_timeout = 250ms;

constexpr Duration job_poll = 20ms;

/// A key that was pressed at a shared console has reached the guard by this long after Holdfast.
constexpr Duration time_for_a_key_to_arrive = 100ms;

/// The report is short, so this is reached only if Holdfast is frozen.
constexpr Duration report_timeout = 5s;

class CommandGuard {
public:
  CommandGuard(const GuardPlan& plan, Handle job, Connection& holdfast, Interrupts& interrupts)
      : plan_(plan),
        holdfast_(holdfast),
        own_interrupts_(interrupts),
        job_(std::move(job)),
        times_(plan.times) {}

  Exit run() {
    start_command();
    close_standard_streams();
    while (command_ && look_after_work()) {
      Signalled command_end(command_->handle);
      Events wakeups;
      if (!command_has_ended()) wakeups.push_back(&command_end);
      if (!holdfast_is_gone_) wakeups.push_back(&holdfast_);
      clock_.sleep_until(next_look(), wakeups);
    }
    if (spares_services_) spare_job(job_);
    exit_.at = clock_.now();
    return exit_;
  }

private:
  void start_command() {
    // A process inherits the ignoring of Ctrl-C, and a new process group starts with that.
    SetConsoleCtrlHandler(nullptr, FALSE);
    if (!plan_.shares_console) {
      SetConsoleCP(plan_.code_page);
      SetConsoleOutputCP(plan_.code_page);
    }
    ProcessPlan how{.job = job_.get()};
    if (plan_.output) how.streams[1] = system_handle_of(*plan_.output);
    if (plan_.errors) how.streams[2] = system_handle_of(*plan_.errors);
    while (own_interrupts_.take()) continue;
    command_ = start_process(plan_.command, how);
    if (command_) return;
    const std::error_code reason = error_code_of(errno);
    std::error_code unknown;
    exit_.start_failure = {
        !is_directory(std::filesystem::path(widen(plan_.command.directory.value_or("."))), unknown), reason};
  }

  /// False once nothing is left to wait for.
  bool look_after_work() {
    if (!command_has_ended() && is_signalled(command_->handle)) note_end_of_command();
    take_orders();
    if (clock_.now() >= times_.ask && !std::exchange(is_out_of_time_, true)) {
      exit_.stopped_by_times = !command_has_ended() || was_cut_short();
      if (exit_.stopped_by_times) start_stopping(never);
    }
    if (!command_has_ended() && !is_stopping_ && clock_.now() < kill_at()) return true;

    const Work work = list_work();
    if (work.is_gone && command_has_ended()) return false;
    if (!is_stopping_ && command_has_ended() && clock_.now() >= command_ended_ + leftover_timeout) {
      if (!was_cut_short())
        std::ranges::transform(work.processes, std::back_inserter(exit_.leftovers), describe);
      start_stopping(clock_.now() + plan_.grace.value_or(default_grace));
    }
    // Nothing can ask a process that has another console or none. It is killed once those that could tell it
    // to stop have gone.
    if (clock_.now() >= kill_at() || (is_stopping_ && !work.can_be_asked)) kill_work(work);
    return true;
  }

  void note_end_of_command() {
    command_ended_ = clock_.now();
    exit_.code = exit_code_of(*command_);
    // A command that ends well after a Ctrl-C has made other use of it.
    if (last_interrupt_ == ctrl_c && exit_.code == 0) last_interrupt_.reset();
    spares_services_ = !was_cut_short() && !is_stopping_;
  }

  struct Work {
    std::vector<ProcessEntry> processes;
    bool can_be_asked = false;
    bool is_gone = false;
  };

  /// What the lock is kept for. A service is a process that has left the command's console. So has the guard
  /// of a nested Holdfast, but work runs under that.
  [[nodiscard]] Work list_work() const {
    const std::vector<int> ids = processes_in(job_);
    const std::set<int> on_console = processes_on_console();
    std::map<int, ProcessEntry> members;
    for (const int id : ids) members.emplace(id, read_process(id).value_or(ProcessEntry{.id = id}));
    const auto is_guarded = [&](int id) {
      auto member = members.find(id);
      for (std::size_t steps = members.size(); member != members.end() && steps > 0; --steps) {
        if (member->second.program == guard_name) return true;
        member = members.find(member->second.parent);
      }
      return false;
    };
    Work work;
    for (const auto& [id, process] : members) {
      const bool can_be_asked = on_console.contains(id) || is_guarded(id);
      work.can_be_asked = work.can_be_asked || can_be_asked;
      if (can_be_asked || !spares_services_ || is_starting(process)) work.processes.push_back(process);
    }
    // One that was listed may have started another and ended since.
    work.is_gone = work.processes.empty() && processes_in(job_) == ids;
    return work;
  }

  /// A new process takes a moment to join its console, and until then looks like a service.
  [[nodiscard]] bool is_starting(const ProcessEntry& process) const {
    return !process.ended && clock_.now() < command_ended_ + leftover_timeout;
  }

  void kill_work(const Work& work) {
    if (!spares_services_) return kill_job(job_);
    for (const ProcessEntry& process : work.processes) {
      // Only the job can kill one that this user may not open.
      if (!process.stoppable && !process.ended && !process.program.empty()) spares_services_ = false;
      force_to_stop(process);
    }
  }

  void take_orders() {
    while (const auto message = holdfast_.receive()) {
      MessageReader order(*message);
      const std::string kind = order.text();
      if (kind == guard_order::interrupt) pass_on(Interrupt{static_cast<int>(order.number())});
      if (kind == guard_order::stop) start_stopping(clock_.now() + plan_.grace.value_or(default_grace));
      if (kind == guard_order::extend) {
        const StopTimes times{order.instant(), order.instant()};
        // A renewal that comes too late does not save work that has been asked to stop.
        if (!is_out_of_time_ || times.ask <= clock_.now()) times_ = times;
      }
    }
    if (holdfast_.closed() && !std::exchange(holdfast_is_gone_, true))
      start_stopping(clock_.now() + plan_.grace.value_or(grace_without_holdfast));
  }

  void pass_on(Interrupt interrupt) {
    last_interrupt_ = interrupt;
    // On a shared console the command may have died of it before Holdfast could say so.
    if (command_has_ended() && exit_.code != 0) spares_services_ = false;
    if (plan_.grace) kill_by_ = std::min(kill_by_, clock_.now() + *plan_.grace);
    if (!has_reached_command(interrupt)) ask_to_stop(interrupt == ctrl_break);
    asked_at_ = clock_.now();
    if (!command_has_ended() && !processes_on_console().contains(command_->id))
      start_stopping(clock_.now() + plan_.grace.value_or(default_grace));
  }

  /// What the guard has had from a shared console, the command has had too.
  bool has_reached_command(Interrupt interrupt) {
    if (!plan_.shares_console || interrupt == request_to_stop) return false;
    clock_.sleep_until(std::min(kill_at(), clock_.now() + time_for_a_key_to_arrive), {&own_interrupts_});
    return own_interrupts_.take().has_value();
  }

  void start_stopping(Instant kill_by) {
    kill_by_ = std::min(kill_by_, kill_by);
    spares_services_ = spares_services_ && command_has_ended();
    // Many tools take a second request as "exit now", and skip their tidying.
    if (!std::exchange(is_stopping_, true) && !was_cut_short()) ask_to_stop(false);
  }

  /// Ctrl-C goes to a whole console, so on the caller's it would reach the caller too. Ctrl-Break can go to
  /// the guard's own group, but it puts PowerShell into its debugger.
  void ask_to_stop(bool with_break) const {
    if (plan_.shares_console) {
      GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, GetCurrentProcessId());
    } else {
      GenerateConsoleCtrlEvent(with_break ? CTRL_BREAK_EVENT : CTRL_C_EVENT, 0);
    }
  }

  /// A command that still runs a minute after an interrupt has made other use of it.
  [[nodiscard]] bool was_cut_short() const {
    return last_interrupt_ && std::min(command_ended_, clock_.now()) < asked_at_ + 1min;
  }

  [[nodiscard]] bool command_has_ended() const { return command_ended_ != never; }
  [[nodiscard]] Instant kill_at() const { return std::min(kill_by_, times_.force); }

  [[nodiscard]] Instant next_look() const {
    const Instant now = clock_.now();
    const Instant timer = is_out_of_time_ ? kill_at() : std::min(kill_at(), times_.ask);
    if (!command_has_ended() && !is_stopping_ && now < kill_at()) return timer;
    return now < timer ? std::min(timer, now + job_poll) : now + job_poll;
  }

  Clock& clock_ = real_clock();
  const GuardPlan& plan_;
  Connection& holdfast_;
  Interrupts& own_interrupts_;
  Handle job_;
  StopTimes times_;
  std::optional<StartedProcess> command_;

  Exit exit_;
  Instant command_ended_ = never;
  /// The latest that was passed on, and when.
  std::optional<Interrupt> last_interrupt_;
  Instant asked_at_;
  /// Holdfast itself wants the work to stop.
  bool is_stopping_ = false;
  bool is_out_of_time_ = false;
  /// The end of the grace, if that has begun.
  Instant kill_by_ = never;
  bool spares_services_ = false;
  bool holdfast_is_gone_ = false;
};

}  // namespace

int guard_command(Assignment assignment) {
  const GuardPlan plan = decode_guard_plan(assignment.details);
  const auto job_number = assignment.starter.receive_by(never);
  if (!job_number) return 1;
  Handle job(system_handle_of(WaitHandle{MessageReader(*job_number).number()}));
  // The guard is on the command's console, and has to survive what is sent there until it has reported.
  Interrupts interrupts;
  // Holdfast may have been frozen since it last looked, and by now another may hold the lock.
  const Instant now = real_clock().now();
  const Exit exit = now >= plan.times.ask
                        ? Exit{.at = now, .stopped_by_times = true}
                        : CommandGuard(plan, std::move(job), assignment.starter, interrupts).run();
  assignment.starter.send({exit_field(exit)}, real_clock().now() + report_timeout);
  return 0;
}

}  // namespace holdfast
