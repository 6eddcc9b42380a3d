// A command under a guard, as Holdfast sees it.
#include "os/supervised.h"

#include "base/limits.h"
#include "os/command_fields.h"
#include "os/streams.h"
#include "os/system.h"
#include "os/windows/console.h"
#include "os/windows/console_events.h"
#include "os/windows/guard_messages.h"
#include "os/windows/job_object.h"
#include "os/windows/pipes.h"

namespace holdfast {
namespace {

/// What a pipe can have in it once its writers have ended. A service that goes on writing is not waited for.
constexpr std::size_t most_bytes_left_in_a_pipe = std::size_t{1} << 20;

/// A pipe for a command to write to. A task shows what comes to a listener, and prints it.
class OutputTap {
public:
  OutputTap(Stream stream, Sink listener) : stream_(stream), listener_(std::move(listener)) {}
  OutputTap(const OutputTap&) = delete;
  OutputTap& operator=(const OutputTap&) = delete;

  /// Finishes with what was written so far.
  ~OutputTap() { finish_->set(); }

  [[nodiscard]] WaitHandle input() const { return handle_of(pipe_.theirs.get()); }

private:
  void pump() {
    const std::array awaited{system_handle_of(pipe_.ours->handle()),
                             system_handle_of(finish_->handles().front())};
    // When nobody reads and nothing can be stored, the command is told, as by any broken pipe.
    while (!finish_->is_set() && !(bytes_seen_ > limits::output_bytes && write_failure(stream_))) {
      // Others wait for the result, so a slow reader holds the command up only past what a record may have.
      drain(stream_, {finish_.get()}, never, limits::record_bytes);
      if (!pass_on_some()) WaitForMultipleObjects(awaited.size(), awaited.data(), FALSE, INFINITE);
    }
    const std::size_t enough = bytes_seen_ + most_bytes_left_in_a_pipe;
    while (bytes_seen_ < enough && pass_on_some()) continue;
    pipe_.ours.reset();
  }

  bool pass_on_some() {
    const std::string bytes = pipe_.ours->receive().value_or("");
    if (bytes.empty()) return false;
    bytes_seen_ += bytes.size();
    listener_(bytes);
    print(stream_, bytes);
    return true;
  }

  Stream stream_;
  Sink listener_;
  std::size_t bytes_seen_ = 0;
  PipeToChild pipe_ = new_pipe_for_output();
  std::unique_ptr<Flag> finish_ = real_tasks().new_flag();
  std::unique_ptr<Task> task_ = real_tasks().start([this] { pump(); });
};

class GuardedCommand final : public Supervised {
public:
  GuardedCommand(const Command& command, const Supervision& supervision, Interrupts& interrupts)
      : interrupts_(interrupts), guard_(start_guard(command, supervision)) {
    // It is not inherited, or the host of the guard's console might have it too and keep the work alive.
    HANDLE job_in_guard = nullptr;
    if (DuplicateHandle(GetCurrentProcess(), job_.get(), guard_process_.get(), &job_in_guard, 0, FALSE,
                        DUPLICATE_SAME_ACCESS) == 0) {
      note_failure();
      throw system_failure(Fault::unusable, "give lock-guard the command's job object");
    }
    guard_.connection().send({field(static_cast<std::int64_t>(handle_of(job_in_guard)))});
  }
  GuardedCommand(const GuardedCommand&) = delete;
  GuardedCommand& operator=(const GuardedCommand&) = delete;

  ~GuardedCommand() override {
    if (ended_) return;
    guard_.connection().send({guard_order::stop});
    real_clock().sleep_until(never, {&guard_.connection(), &guard_end_});
    take_report();
  }

  void extend(const StopTimes& times) override {
    guard_.connection().send({guard_order::extend, field(times.ask), field(times.force)});
  }

  void stop() override { guard_.connection().send({guard_order::stop}); }

  std::optional<Exit> exit() override {
    if (!ended_ && any_set({&guard_.connection(), &guard_end_})) take_report();
    while (const auto interrupt = interrupts_.take()) {
      was_interrupted_ = true;
      guard_.connection().send({guard_order::interrupt, field(static_cast<int>(*interrupt))});
    }
    if (!ended_) return std::nullopt;
    output_.reset();
    errors_.reset();
    ended_->was_interrupted = was_interrupted_;
    return ended_;
  }

  bool is_set() override { return any_set(events_); }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return handles_of(events_); }

private:
  Helper start_guard(const Command& command, const Supervision& supervision) {
    const UINT callers_code_page = GetConsoleOutputCP();
    GuardPlan plan{.command = command,
                   .times = supervision.times,
                   .grace = supervision.grace,
                   .shares_console = has_terminal(),
                   .code_page = callers_code_page != 0 ? callers_code_page : CP_UTF8};
    std::vector<WaitHandle> kept_open = supervision.kept_open;
    if (supervision.output)
      plan.output = kept_open.emplace_back(output_.emplace(Stream::output, supervision.output).input());
    if (supervision.errors)
      plan.errors = kept_open.emplace_back(errors_.emplace(Stream::errors, supervision.errors).input());
    return Helper::start(
        {guard_name, command_guard_role, encode_guard_plan(plan), kept_open, /*detached=*/false});
  }

  /// For when the guard has reported or has gone.
  void take_report() {
    // A guard that has reported still has copies of the connections that the lock rests on.
    guard_.wait_for_exit();
    if (auto report = guard_.connection().receive()) {
      MessageReader fields(std::move(*report));
      ended_ = read_exit(fields);
      return;
    }
    kill_job(job_);
    ended_ = {.code = exit_code_of(killing), .at = real_clock().now(), .lost_guard = true};
  }

  Interrupts& interrupts_;
  /// Both processes have the job, so the work is killed once neither is left to stop it.
  Handle job_ = new_job();
  std::optional<OutputTap> output_;
  std::optional<OutputTap> errors_;
  Helper guard_;
  Handle guard_process_{OpenProcess(SYNCHRONIZE | PROCESS_DUP_HANDLE, FALSE, guard_.process_id())};
  Signalled guard_end_{guard_process_};
  Events events_{&guard_.connection(), &guard_end_, &interrupts_};
  std::optional<Exit> ended_;
  bool was_interrupted_ = false;
};

}  // namespace

std::unique_ptr<Supervised> supervise(const Command& command, const Supervision& supervision,
                                      Interrupts& interrupts, Log& /*log*/) {
  return std::make_unique<GuardedCommand>(command, supervision, interrupts);
}

}  // namespace holdfast
