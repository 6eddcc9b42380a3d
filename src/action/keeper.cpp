#include "action/keeper.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "github/step_io.h"
#include "os/process_table.h"
#include "os/streams.h"
#include "run/exit_code.h"
#include "run/verdict.h"

namespace holdfast {
namespace {

constexpr Duration main_exit_timeout = 5s;

int release_early(JobHold& hold, const KeeperRequest& request, KeeperReply& reply) {
  const std::vector<Key>& keys = request.release;
  const std::vector<Key> held = hold.hold().keys();
  for (const Key& own : held) {
    const auto is_same_hold = [&](const Key& key) { return key.name == own.name && key.id == own.id; };
    if (const auto key = std::ranges::find_if(keys, is_same_hold); key != keys.end())
      reply.own_keys.push_back(*key);
  }
  if (reply.own_keys.empty()) return 0;
  if (reply.own_keys.size() < held.size()) {
    throw Error(Fault::usage,
                fmt::format("This job holds {} together, but `key` is only for {}.", quote_names(held),
                            quote_names(reply.own_keys)),
                "Pass the whole `key` output, or take the locks in separate steps.");
  }
  const ReleasedKeys released = hold.release_early(request.own_watchers);
  reply.released = released.any_was_held;
  return released.exit_code;
}

/// Gives the exit code for the step that asked.
int act_on(const KeeperRequest& request, JobHold& hold, KeeperReply& reply) {
  if (request.work_goes_on || request.is_from_post()) return hold.finish(request.work_goes_on);
  if (!request.release.empty()) return release_early(hold, request, reply);
  if (hold.can_run_out(request.in_the_way)) {
    reply.own_keys = hold.hold().keys();
    reply.released = hold.run_out_if_due();
  }
  return 0;
}

}  // namespace

Keeper::Keeper(std::string_view action, Connection& main, JobEnd job_end, HiddenWords hidden,
               const Runtime& step_runtime)
    : main_(main),
      job_end_(std::move(job_end)),
      hidden_(std::move(hidden)),
      log_(step_runtime.log, hidden_),
      runtime_{step_runtime.clock, step_runtime.random, log_, step_runtime.tasks},
      id_(runtime_.random.uuid()),
      state_(action, id_, runtime_.clock.now()),
      inbox_(id_),
      interrupts_(std::make_unique<Interrupts>()) {}

// If the keeper is killed, its guard keeps its address open, so post releases only once the script is gone.
Work Keeper::as_work(Command script, std::optional<Duration> grace) {
  return {std::move(script), {.grace = grace, .kept_open = inbox_.address()}, abandonment()};
}

void Keeper::leave_post_nothing() {
  if (!any_set(abandonment())) state_.save_progress(Progress::done);
}

JobGuard Keeper::start_guard(const Hold& hold, Duration grace) {
  return {{id_, hold.standing().times, grace, find_parent_of_steps(), start_time_now()},
          hold.connections(),
          job_end_};
}

void Keeper::live(int (*work)(Keeper&)) {
  const int code = exit_code_of(log_, [&] {
    save_state("keeper-pid", std::to_string(own_process_id()));
    state_.save_progress(Progress::under_way);
    return work(*this);
  });
  // The runner may then have read the state too early to know how the work ended, so post will ask.
  const bool outlived_step = any_set(abandonment());
  if (hold_ && !outlived_step) add_to_summary(hold_->take_summary(hidden_));
  end_step(code);
  if (outlived_step || (hold_ && !hold_->is_done())) serve();
}

void Keeper::end_step(int exit_code) {
  log_.start_keeping();
  drain(Stream::output, abandonment());
  drain(Stream::errors, abandonment());
  close_standard_streams();
  main_.send({field(exit_code)});
  // Until it exits, main may pass on a signal that was meant for the step and not for the hold.
  runtime_.clock.sleep_until(runtime_.clock.now() + main_exit_timeout, {&main_});
  interrupts_.reset();
}

void Keeper::serve() {
  const Events wakeups{&inbox_, &job_end_};
  for (bool post_has_come = false; !post_has_come;) {
    if (hold_) hold_->wait_until(wakeups);
    runtime_.clock.sleep_until(never, wakeups);
    // With the runner gone a step may still be running, so the lock is left to its lease, not released.
    if (!inbox_.is_set()) return;

    const KeeperRequest& request = inbox_.request();
    post_has_come = request.is_from_post();
    KeeperReply reply;
    if (hold_) {
      reply.exit_code = exit_code_of(log_, [&] { return act_on(request, *hold_, reply); });
      reply.summary = hold_->take_summary(hidden_);
    }
    if (post_has_come || !reply.own_keys.empty()) reply.log = log_.take_kept();
    inbox_.answer(reply);
  }
}

int run_in_keeper(std::string_view action, const Runtime& runtime) {
  Interrupts interrupts;
  const Message plan{std::string(action), JobEnd::of_this_step(runtime.clock).as_field()};
  Helper keeper = Helper::start({keeper_name, keeper_role, plan});
  while (!keeper.connection().is_set()) {
    while (const auto interrupt = interrupts.take()) keeper.pass_on(*interrupt);
    runtime.clock.sleep_until(never, {&keeper.connection(), &interrupts});
  }
  if (auto report = keeper.connection().receive())
    return static_cast<int>(MessageReader(std::move(*report)).number());
  runtime.log.error(
      "The process that keeps the lock crashed or was killed.\n  Check whether the runner ran out of "
      "memory.");
  return exit_code::internal;
}

}  // namespace holdfast
