#include "run/guarded_run.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "base/text.h"
#include "os/job_control.h"
#include "run/acquisition.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

/// Set when the first of `events` is, until that is acknowledged. It goes on asking all of them even then,
/// because an event may be draining a pipe that the command writes to.
class Abandonment final : public Event {
public:
  explicit Abandonment(Events events) : events_(std::move(events)), unset_(events_) {}

  bool is_set() override {
    unset_ = events_;
    const bool any = std::erase_if(unset_, [](Event* event) { return event->is_set(); }) > 0;
    seen_ = seen_ || any;
    return seen_ && !acknowledged_;
  }

  /// Not those of an event that is set, which may stay readable for ever.
  [[nodiscard]] std::vector<WaitHandle> handles() const override {
    std::vector<WaitHandle> all;
    for (const Event* event : unset_) std::ranges::copy(event->handles(), std::back_inserter(all));
    return all;
  }

  void acknowledge() { acknowledged_ = true; }

private:
  Events events_;
  Events unset_;
  bool seen_ = false;
  bool acknowledged_ = false;
};

void tell_of_hold(Command& command, const Hold& hold) {
  const HoldDescription description = describe(hold);
  command.environment["HOLDFAST_KEY"] = description.key;
  command.environment["HOLDFAST_FENCE"] = description.fence;
  command.environment["HOLDFAST_SLOT"] = description.slot;
  command.environment["HOLDFAST_HELD"] = description.held_ids;
}

/// Renews the hold for as long as it lasts, and returns when the command is gone.
void supervise(Hold& hold, GuardedCommand& running, JobControl& job, const Events& abandon,
               const Runtime& runtime) {
  Abandonment abandonment(abandon);
  StopTimes times = hold.stop_times();
  const auto on_renewal = [&](const StopTimes& renewed) {
    times = renewed;
    running.order({times.ask, times.force});
  };
  const auto stop = [&] { running.order({times.ask, times.force, true}); };
  const Keeping keeping{.stop = Events{&abandonment} + job.events(), .on_renewal = on_renewal};

  while (!running.ended()) {
    if (hold.loss()) {
      runtime.clock.sleep_until(never, keeping.stop);
    } else if (hold.keep(keeping)) {
      stop();
    }
    if (abandonment.is_set()) {
      abandonment.acknowledge();
      stop();
    }
    if (!job.relay()) {
      runtime.log.warning("Stopping the command: it waits for the terminal, and its shell has gone.");
      stop();
    }
  }
}

/// The hold itself knows of no loss if a renewal succeeded after the guard had acted.
Loss loss_for_lack_of_time(Hold& hold, Clock& clock) {
  if (!hold.loss() && clock.now() >= hold.stop_times().ask) hold.keep({});
  return hold.loss().value_or(Loss{Loss::Kind::lost, "its lease was not renewed in time"});
}

std::optional<Loss> loss_during(const CommandEnded& ended, Hold& hold, Clock& clock) {
  if (ended.cause == CommandEnded::Cause::time) return loss_for_lack_of_time(hold, clock);
  // The guard saw it finish in time. The lease ran out later, while this process was busy or frozen.
  if (ended.cause == CommandEnded::Cause::itself && clock.now() >= hold.stop_times().ask) return std::nullopt;
  return hold.loss();
}

std::string advice_for(const std::string& program, int error) {
  if (error == EACCES) return "Check that it is a file, and executable (chmod +x).";
  if (error != ENOENT) return "Check that it runs on this machine without Holdfast.";
  if (program.find('/') != std::string::npos && access(program.c_str(), F_OK) == 0) {
    return "The file exists, so check the interpreter on its #! line, and that its lines do not end in CRLF.";
  }
  if (program.find(' ') != std::string::npos) return "To run a line of shell, use -c 'COMMAND'.";
  return "Check its spelling and PATH.";
}

int report_start_failure(const Command& command, const StartFailure& failure, Log& log) {
  const std::string& program = command.arguments.front();
  const std::string reason = std::generic_category().message(failure.error);
  if (failure.step == StartFailure::Step::enter_directory) {
    log.error(fmt::format("Could not run {} in {}: {}.\n  Check the working directory.", quote(program),
                          quote(command.directory.value_or("")), reason));
    return exit_code::cannot_execute;
  }
  log.error(
      fmt::format("Could not run {}: {}.\n  {}", quote(program), reason, advice_for(program, failure.error)));
  return failure.error == ENOENT ? exit_code::not_found : exit_code::cannot_execute;
}

int exit_code_of_status(int status) {
  return WIFSIGNALED(status) ? exit_code::of_signal(WTERMSIG(status)) : WEXITSTATUS(status);
}

}  // namespace

RunResult run_while_held(Hold& hold, Command command, EndSignals& signals, const Events& abandon,
                         const Runtime& runtime) {
  const StopTimes times = hold.stop_times();
  if (hold.loss() || runtime.clock.now() >= times.ask) {
    return {exit_code::lost, loss_for_lack_of_time(hold, runtime.clock)};
  }
  tell_of_hold(command, hold);

  const Terminal terminal;
  // In a pipeline the terminal may be a pager's, so there the command gets it only once it asks.
  const GuardPlan plan{
      command, {times.ask, times.force}, terminal, !command.output && terminal.is_interactive()};
  JobSignals job_signals(terminal);
  GuardedCommand running(plan);
  JobControl job(running, plan, signals, job_signals);
  supervise(hold, running, job, abandon, runtime);

  if (const auto& failure = running.start_failure()) {
    return {report_start_failure(command, *failure, runtime.log), std::nullopt};
  }
  if (running.lost_guard()) {
    runtime.log.error("Killed the command, because lock-guard, the process that watched it, has died.");
  }
  const CommandEnded ended = running.ended().value_or(CommandEnded{});
  return {exit_code_of_status(ended.status), loss_during(ended, hold, runtime.clock)};
}

}  // namespace holdfast
