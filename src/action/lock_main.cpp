// The main stage of the two Actions that take a lock. All of it runs in the keeper.
#include <fmt/core.h>

#include "action/announcement.h"
#include "action/inputs.h"
#include "action/keeper.h"
#include "action/lock_inputs.h"
#include "action/stages.h"
#include "base/error.h"
#include "github/step_io.h"
#include "options/order_settings.h"
#include "options/table.h"
#include "run/acquisition.h"
#include "run/exit_code.h"
#include "run/verdict.h"
#include "run/working_directory.h"

namespace holdfast {
namespace {

void set_wait_outputs(bool acquired, Duration waited) {
  set_output("acquired", acquired ? "true" : "false");
  set_output("waited-seconds", std::to_string(std::chrono::floor<std::chrono::seconds>(waited).count()));
}

void set_outcome_outputs(std::string_view outcome, const InTheWay& other) {
  set_output("outcome", outcome);
  set_output("holder", other.who);
  set_output("holder-link", other.link);
  set_output("held-until", other.until ? format_rfc3339(*other.until) : "");
}

void set_hold_outputs(const Hold& hold, WallTime at, Duration waited) {
  const HoldDescription description = describe(hold);
  set_output("key", description.key);
  set_output("fence", description.fence);
  set_output("slot", description.slot);
  set_output("acquired-at", format_rfc3339(at));
  set_outcome_outputs("acquired", {});
  set_wait_outputs(true, waited);
}

std::unique_ptr<LockStore> open_and_save_store(Keeper& keeper, const Options& inputs) {
  auto store = std::make_unique<LockStore>(open_store(inputs, keeper.runtime()));
  keeper.state().save_store(*store, inputs);
  return store;
}

const char* outcome_of(const NotAcquired& missed) {
  if (missed.why == NotAcquired::Why::superseded) return "superseded";
  return missed.why == NotAcquired::Why::frozen ? "frozen" : "busy";
}

int report_not_acquired(Keeper& keeper, const NotAcquired& missed, const LockSettings& settings,
                        const std::string& store, Skips skips) {
  Log& log = keeper.runtime().log;
  set_wait_outputs(false, missed.waited);
  if (missed.cancelled) {
    log.info(missed.message);
    return keeper.interrupts().take_exit_code();
  }
  set_outcome_outputs(outcome_of(missed), missed.in_the_way);
  const bool is_superseded = missed.why == NotAcquired::Why::superseded;
  const bool skip = is_superseded ? skips.if_superseded : skips.if_busy;
  add_to_summary(
      format_summary({.names = settings.names,
                      .store = store,
                      .outcome = {fmt::format("{}, so {}", outcome_of(missed), skip ? "skipped" : "failed")},
                      .waited = missed.waited,
                      .waited_for = missed.waited_for,
                      .why_not = missed.why,
                      .in_the_way = missed.in_the_way},
                     keeper.hidden()));
  if (!skip) {
    log.error(missed.message);
    return is_superseded ? exit_code::superseded : exit_code::busy;
  }
  log.write(missed.level_when_skipped(),
            fmt::format("{}\nGoing on without the lock, since `{}` is skip. The output `acquired` is false.",
                        missed.message, is_superseded ? "if-superseded" : "if-busy"));
  return 0;
}

/// The only slot of an ordinary lock is 0, which says nothing.
std::vector<std::string> slots_worth_showing(const Hold& hold) {
  std::vector<std::string> slots;
  for (const Grant& grant : hold.grants()) slots.push_back(grant.slot);
  return std::ranges::any_of(hold.grants(), &Grant::has_slots) ? slots : std::vector<std::string>{};
}

/// The hold, or else the step's exit code.
using Taken = std::variant<JobHold*, int>;

/// Lets a hold of an earlier step run out, if it is one that does when the job asks again.
std::variant<Acquired, NotAcquired> acquire_after_own_hold(LockStore& store, const LockSettings& settings,
                                                           AcquisitionHooks hooks) {
  bool made_way = false;
  hooks.will_run_out = [&](const std::string& id) {
    return std::ranges::any_of(announced_keepers(), [&](const Announcement& announced) {
      const auto reply = ask_keeper(announced.keeper, {.in_the_way = id}, store.runtime());
      if (reply && reply->released) {
        made_way = true;
        announce_release(announced.keeper);
      }
      return reply && !reply->own_keys.empty();
    });
  };
  auto result = acquire(store, settings, hooks);
  const bool only_try_came_too_soon =
      made_way && settings.timeout == Duration::zero() && std::holds_alternative<NotAcquired>(result);
  if (only_try_came_too_soon) return acquire(store, settings, hooks);
  return result;
}

Taken take_lock(Keeper& keeper, const Options& inputs, HoldKind kind) {
  const LockSettings settings = read_step_settings(inputs, kind, keeper.runtime().log);
  const Skips skips = read_skips(inputs);
  warn_of_group_without_sequence(inputs, keeper.runtime().log);
  auto store = open_and_save_store(keeper, inputs);
  const Events cancel = keeper.abandonment() + Events{&keeper.interrupts()};
  const auto save_keys = [&](const std::vector<Key>& keys) {
    keeper.state().save_progress(Progress::under_way, keys);
  };

  const AcquisitionHooks hooks{.cancel = cancel, .on_start = save_keys};
  // A script's hold ends with its step, so taking over the job's would leave the later steps with none.
  auto result = kind == HoldKind::watched ? acquire(*store, settings, hooks)
                                          : acquire_after_own_hold(*store, settings, hooks);
  if (const auto* missed = std::get_if<NotAcquired>(&result)) {
    return report_not_acquired(keeper, *missed, settings, store->label(), skips);
  }
  auto& [hold, at, waited, waited_for] = std::get<Acquired>(result);
  const LockSummary summary{.slots = slots_worth_showing(hold), .waited = waited, .waited_for = waited_for};
  JobHold& held = keeper.take_charge({std::move(store), std::move(hold), summary});
  save_keys(held.hold().keys());
  if (settings.runs_out_after) held.run_out_when_asked_again(*settings.runs_out_after);
  if (any_set(cancel)) {
    held.finish();
    return keeper.interrupts().take_exit_code();
  }
  set_hold_outputs(held.hold(), at, waited);
  return &held;
}

Taken borrow_lock(Keeper& keeper, const Options& inputs, const std::vector<Key>& keys) {
  const Runtime& runtime = keeper.runtime();
  auto store = open_and_save_store(keeper, inputs);
  auto adopted = store->borrow(keys, keeper.id(), inputs.duration("lease"));
  if (const auto* loss = std::get_if<Loss>(&adopted)) {
    set_wait_outputs(false, {});
    runtime.log.error(
        fmt::format("`key` no longer holds {} in {}: {}.\n  \"Re-run failed jobs\" skips the job that "
                    "acquired the lock, and so passes on its old key. Use \"Re-run all jobs\".\n  If this is "
                    "no re-run, give `acquire` an `expires` that covers the time until this job starts.",
                    quote_names(keys), store->label(), loss->reason));
    add_to_summary(format_summary({.names = names_of(keys),
                                   .store = store->label(),
                                   .outcome = {"failed, since the key no longer holds it:", loss->reason}},
                                  keeper.hidden()));
    return exit_code::lost;
  }
  Hold& hold = std::get<Hold>(adopted);
  const LockSummary summary{.slots = slots_worth_showing(hold)};
  JobHold& held = keeper.take_charge({std::move(store), std::move(hold), summary});
  keeper.state().save_progress(inputs.has("run") ? Progress::running_under_key : Progress::keeping_key_alive,
                               keys);
  set_hold_outputs(held.hold(), runtime.clock.wall(), {});
  runtime.log.info(fmt::format("`key` still holds {}. Keeping it alive.", quote_names(keys)));
  return &held;
}

std::optional<JobGuard> guard_for_later_steps(Keeper& keeper, const Hold& hold, Duration grace) {
  if (can_find_job_processes()) return keeper.start_guard(hold, grace);
  keeper.runtime().log.warning(
      "Holdfast cannot see this job's processes here, so it cannot stop a step if the lock is lost.\n  Put "
      "the work in this step's `run` input, which is always stopped.");
  return std::nullopt;
}

int leave_post_nothing(Keeper& keeper, int exit_code) {
  keeper.leave_post_nothing();
  return exit_code;
}

}  // namespace

int lock_main(Keeper& keeper) {
  const Options inputs = read_inputs(taken_by::lock_action, keeper.runtime().log);
  check_for_empty_key(inputs, keeper.runtime().log);
  const std::vector<Key> keys = keys_to_keep_alive(inputs);
  std::optional<Script> script;
  if (const auto shell = requested_shell(inputs)) script.emplace(inputs.verbatim("run").value_or(""), *shell);
  const auto directory = requested_directory(inputs);
  if (directory) require_working_directory(*directory);
  const bool stops_job = stops_if_lost(inputs);
  const auto grace = read_grace(inputs);

  const HoldKind kind = script ? HoldKind::watched : HoldKind::job_long;
  const Taken taken = keys.empty() ? take_lock(keeper, inputs, kind) : borrow_lock(keeper, inputs, keys);
  if (const auto* code = std::get_if<int>(&taken)) return leave_post_nothing(keeper, *code);
  JobHold& held = *std::get<JobHold*>(taken);
  if (script) {
    Command command = script->command(input_names(taken_by::lock_action));
    command.directory = directory;
    return leave_post_nothing(keeper, held.run(keeper.as_work(command, grace), keeper.interrupts()));
  }

  if (keys.empty()) keeper.state().save_progress(Progress::holding);
  announce_keeper(keeper.id(), held.hold());
  export_variable(held_variable, describe(held.hold()).held);
  const Duration job_grace = grace.value_or(default_grace);
  held.keep_for_job(stops_job ? guard_for_later_steps(keeper, held.hold(), job_grace) : std::nullopt,
                    job_grace);
  return 0;
}

int acquire_main(Keeper& keeper) {
  const Options inputs = read_inputs(taken_by::acquire_action, keeper.runtime().log);
  const Taken taken = take_lock(keeper, inputs, HoldKind::left_held);
  if (const auto* code = std::get_if<int>(&taken)) return leave_post_nothing(keeper, *code);
  JobHold& held = *std::get<JobHold*>(taken);
  keeper.runtime().log.info(
      fmt::format("The lock stays held after this job. To release it, pass the output `key` to the `release` "
                  "Action, in a step or job with `if: always()`, or to `holdfast release`. The key is:\n{}",
                  describe(held.hold()).key));
  // A `release` step in this same job must know what was started under the lock.
  announce_keeper(keeper.id(), held.hold());
  held.leave_held(read_owner(inputs));
  keeper.state().save_progress(Progress::left_held);
  return 0;
}

}  // namespace holdfast
