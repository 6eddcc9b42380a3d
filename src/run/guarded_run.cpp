#include "run/guarded_run.h"

#include <fmt/core.h>

#include "base/text.h"
#include "os/shells.h"
#include "run/acquisition.h"
#include "run/exit_code.h"
#include "run/own_holds.h"

namespace holdfast {
namespace {

int report_start_failure(const Command& command, const StartFailure& failure, Log& log) {
  const std::string& program = command.arguments.front();
  std::string reason = failure.reason.message();
  // Windows's reasons are whole sentences.
  if (reason.ends_with('.')) reason.pop_back();
  if (failure.in_entering_directory) {
    log.error(fmt::format("Could not run {} in {}: {}.\n  Check the working directory.", quote(program),
                          quote(command.directory.value_or("")), reason));
    return exit_code::cannot_execute;
  }
  log.error(fmt::format("Could not run {}: {}.\n  {}", quote(program), reason,
                        advice_on_starting(program, failure.reason)));
  return failure.reason == std::errc::no_such_file_or_directory ? exit_code::not_found
                                                                : exit_code::cannot_execute;
}

void report_exit(Exit& exit, const Command& command, Log& log) {
  if (exit.start_failure) exit.code = report_start_failure(command, *exit.start_failure, log);
  if (exit.lost_guard)
    log.error("Killed the command, because lock-guard, the process that watched it, has died.");
  if (!exit.still_running.empty()) {
    log.error(unstoppable_message(exit.still_running));
  } else if (!exit.leftovers.empty()) {
    log.warning(fmt::format(
        "Stopped what the command had left running, since no work may outlive its lock: {}.\n  {}",
        list_of(exit.leftovers), advice_on_services));
  }
}

/// `hold` is null for work that no lease limits.
Exit supervise_to_the_end(const Work& work, const Hold* hold, Interrupts& interrupts,
                          const Runtime& runtime) {
  const auto running = supervise(work.command, work.supervision, interrupts, runtime.log);
  Events abandon = work.abandon;
  for (;;) {
    if (auto exit = running->exit()) {
      report_exit(*exit, work.command, runtime.log);
      return *exit;
    }
    Events wakeups{running.get()};
    if (hold != nullptr) {
      wakeups.push_back(&hold->changed());
      if (hold->changed().is_set()) {
        hold->changed().clear();
        running->extend(hold->standing().times);
      }
    }
    if (any_set(abandon)) {
      abandon.clear();
      running->stop();
    }
    runtime.clock.sleep_until(never, wakeups + abandon);
  }
}

}  // namespace

Exit run_work(const Work& work, Interrupts& interrupts, const Runtime& runtime) {
  return supervise_to_the_end(work, nullptr, interrupts, runtime);
}

Exit run_while_held(Hold& hold, Work work, Interrupts& interrupts, const Runtime& runtime) {
  const HoldDescription description = describe(hold);
  auto& environment = work.command.environment;
  environment["HOLDFAST_KEY"] = description.key;
  environment["HOLDFAST_FENCE"] = description.fence;
  environment["HOLDFAST_SLOT"] = description.slot;
  environment[held_variable] = description.held;

  hold.keep({.grace = work.supervision.grace.value_or(default_grace)});
  work.supervision.times = hold.standing().times;
  work.supervision.kept_open.insert(work.supervision.kept_open.end(), hold.connections().begin(),
                                    hold.connections().end());
  return supervise_to_the_end(work, &hold, interrupts, runtime);
}

WorkEnd work_end_of(const Exit& exit) {
  return {.at = exit.at, .was_stopped = exit.stopped_by_times, .goes_on = !exit.still_running.empty()};
}

std::string fate_after_loss(const Exit& exit, std::string_view work) {
  if (!exit.still_running.empty()) return "";
  if (exit.was_out_of_reach)
    return fmt::format(" The {} could not be stopped, as under sudo, and ran on.", work);
  if (exit.stopped_by_times) return fmt::format(" The {} was stopped.", work);
  return fmt::format(" The {} had ended by the time that this was noticed, with exit code {}.", work,
                     exit.code);
}

std::string unstoppable_message(const std::vector<std::string>& processes) {
  return fmt::format(
      "Could not stop {}, so the lock is not released, and frees itself when its time is up.\n  A process of "
      "another user, as under sudo, is out of reach. Stop it by hand. In future put the lock inside sudo, "
      "with its store and credentials: `sudo -E holdfast run --store URL NAME -- COMMAND`.",
      list_of(processes));
}

std::string list_of(const std::vector<std::string>& processes) {
  constexpr std::size_t longest_list = 1000;
  return shorten(join(processes, ", "), longest_list);
}

}  // namespace holdfast
