#include "action/keeper.h"

#include <fmt/core.h>

#include <csignal>

#include "action/step_state.h"
#include "base/error.h"
#include "base/text.h"
#include "github/step_io.h"
#include "os/detach.h"
#include "run/acquisition.h"
#include "run/exit_code.h"

namespace holdfast {
namespace {

/// GitHub's limit for a job on a self-hosted runner.
constexpr Duration longest_job = 5 * 24h;

constexpr Duration main_exit_timeout = 5s;

int wait_for_keeper(int keeper_pid, LocalConnection& keeper, const Runtime& runtime) {
  EndSignals signals;
  while (!keeper.is_set()) {
    while (const auto signal = signals.take()) kill(keeper_pid, *signal);
    runtime.clock.sleep_until(never, {&keeper, &signals});
  }
  if (const auto code = parse_integer(keeper.message())) return static_cast<int>(*code);
  runtime.log.error(
      "The process that keeps the lock crashed or was killed.\n  Check whether the runner ran out of "
      "memory.");
  return exit_code::internal;
}

void release_early(JobHold& hold, const std::vector<Key>& keys, KeeperReply& reply) {
  const std::vector<Key> held = hold.hold().keys();
  for (const Key& own : held) {
    const auto is_same_hold = [&](const Key& key) { return key.name == own.name && key.id == own.id; };
    if (const auto key = std::ranges::find_if(keys, is_same_hold); key != keys.end())
      reply.own_keys.push_back(*key);
  }
  if (reply.own_keys.empty()) return;
  if (reply.own_keys.size() < held.size()) {
    throw Error(Fault::usage,
                fmt::format("This job holds {} together, but `key` is only for {}.", quote_names(held),
                            quote_names(reply.own_keys)),
                "Pass the whole `key` output, or take the locks in separate steps.");
  }
  reply.released = hold.release_early();
}

/// Gives the exit code for the step that asked.
int act_on(const KeeperRequest& request, JobHold& hold, KeeperReply& reply) {
  if (request.work_goes_on) return hold.leave_to_lapse();
  if (request.is_from_post()) return hold.finish();
  if (!request.release.empty()) {
    release_early(hold, request.release, reply);
  } else if (hold.can_run_out(request.in_the_way)) {
    reply.own_keys = hold.hold().keys();
    reply.released = hold.run_out_if_due();
  }
  return 0;
}

}  // namespace

// Each stage gets a state file, so a process that was started with this one is part of the step.
JobOver::JobOver(Clock& clock)
    : clock_(clock), runner_gone_("GITHUB_STATE"), latest_end_(clock.now() + longest_job) {}

Keeper::Keeper(LocalConnection& main, JobOver& job_over, const Runtime& step_runtime)
    : main_(main),
      job_over_(job_over),
      log_(step_runtime.log),
      runtime_{step_runtime.clock, step_runtime.random, log_, step_runtime.tasks},
      id_(runtime_.random.uuid()),
      inbox_(id_),
      signals_(std::make_unique<EndSignals>()) {}

void Keeper::live(const Work& work) {
  const int code = exit_code_of(log_, [&] {
    save_keeper(id_);
    return work(*this);
  });
  // The runner has then read the state too early to know how the work ended, so post will ask.
  const bool outlived_step = any_set(abandonment());
  if (hold_ && !outlived_step) add_to_summary(hold_->take_summary());
  end_step(code);
  if (outlived_step || (hold_ && !hold_->settled())) serve();
}

void Keeper::end_step(int exit_code) {
  log_.start_keeping();
  close_standard_streams();
  main_.send(std::to_string(exit_code));
  // Until it exits, main may pass on a signal that was meant for the step and not for the hold.
  runtime_.clock.sleep_until(runtime_.clock.now() + main_exit_timeout, {&main_});
  signals_.reset();
}

void Keeper::serve() {
  const Events wakeups{&inbox_, &job_over_};
  for (bool post_has_come = false; !post_has_come;) {
    if (hold_) hold_->keep_until(wakeups);
    runtime_.clock.sleep_until(never, wakeups);
    // With the runner gone a step may still be running, so the lock is left to its lease, not released.
    if (!inbox_.is_set()) return;

    const KeeperRequest& request = inbox_.request();
    post_has_come = request.is_from_post();
    KeeperReply reply;
    if (hold_) {
      reply.exit_code = exit_code_of(log_, [&] { return act_on(request, *hold_, reply); });
      reply.summary = hold_->take_summary();
    }
    if (post_has_come || !reply.own_keys.empty()) reply.log = log_.take_kept();
    inbox_.answer(reply);
  }
}

int run_in_keeper(const Runtime& runtime, const Keeper::Work& work) {
  JobOver job_over(runtime.clock);
  DetachedFork fork = fork_detached();
  if (fork.child) return wait_for_keeper(*fork.child, fork.other_side, runtime);
  Keeper(fork.other_side, job_over, runtime).live(work);
  return 0;
}

}  // namespace holdfast
