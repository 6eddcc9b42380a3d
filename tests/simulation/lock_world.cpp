#include "simulation/lock_world.h"

#include <utility>

#include "base/error.h"
#include "lock/queue/format.h"
#include "lock/queue/rules.h"

namespace holdfast::testing {

LockWorld::LockWorld(std::uint64_t seed, const StoreBehaviour& behaviour, bool calm)
    : random_(seed), store_(scheduler_, random_, behaviour), checker_(scheduler_, calm) {
  store_.on_change = [this](const RecordId& id, const std::string& bytes) {
    checker_.record_changed(id.name, bytes);
  };
}

void LockWorld::add(const ClientPlan& plan) {
  if (plan.comes_again_until == 0s) ++single_callers_left_;
  scheduler_.spawn(plan.arrives, [this, plan, index = fates_.size()] {
    do {
      SimulatedProcess process(scheduler_, random_, plan.faults);
      ClientFate fate = live(plan, process);
      fate.ended_at = scheduler_.now();
      fate.warnings = process.warnings();
      fates_[index] = std::move(fate);
    } while (fates_[index].end == ClientFate::End::finished && scheduler_.now() < plan.comes_again_until &&
             single_callers_left_ > 0);
    if (plan.comes_again_until == 0s) --single_callers_left_;
  });
  fates_.emplace_back();
}

void LockWorld::expire_idle_record(const std::string& name, Duration time) {
  scheduler_.at(time, [this, name] {
    if (checker_.idle(name)) store_.erase({RecordKind::lock, name});
  });
}

void LockWorld::operate(Duration time, const std::function<void(SimulatedProcess&, LockStore&)>& work) {
  scheduler_.spawn(time, [this, work] {
    SimulatedProcess process(scheduler_, random_, {});
    LockStore store({.label = "memory", .records = store_.connect(process)}, process.runtime());
    try {
      work(process, store);
    } catch (const Error& error) {
      if (!error.transient()) checker_.violation("progress", error.cause());
    }
  });
}

void LockWorld::unlock(const std::string& name, Duration time) {
  operate(time,
          [name](SimulatedProcess&, LockStore& store) { store.unlock(name, {"an operator", ""}, false); });
}

void LockWorld::unlock_last(const std::string& name, Duration time) {
  names_may_be_given_back_ = true;
  operate(time, [this, name](SimulatedProcess&, LockStore& store) {
    const LockStatus seen = store.inspect(name);
    const auto& parties = seen.waiters.empty() ? seen.holders : seen.waiters;
    if (parties.empty()) return;
    checker_.pools().removing(parties.back().id);
    store.unlock_one(seen, parties.back(), {"an operator", ""}, false);
    checker_.pools().removed(parties.back().id);
  });
}

void LockWorld::store_pool(const std::string& name, const std::vector<std::string>& entries) {
  Record record = new_record(name, {simulated_epoch, simulated_epoch, simulated_epoch});
  record.slots = {entries.size(), entries, /*is_stored=*/true};
  store_.preload({RecordKind::lock, name}, encode_record(record));
}

void LockWorld::change_pool(const std::string& name, const std::vector<PoolStep>& steps) {
  names_may_be_given_back_ = true;
  operate(now(), [this, name, steps](SimulatedProcess& process, LockStore& store) {
    for (const PoolStep& step : steps) {
      process.block_until(scheduler_.now() + step.pause);
      const PoolOrder order{step.change, step.entries};
      checker_.pools().ordering(name, order);
      try {
        store.change_pool(name, order);
        checker_.pools().ordered(name, order);
      } catch (const Error& error) {
        if (error.fault() == Fault::unusable) throw;
      }
    }
  });
}

void LockWorld::freeze(const FreezePlan& plan) {
  names_may_be_given_back_ = true;
  operate(plan.at, [this, plan](SimulatedProcess& process, LockStore& store) {
    const auto insist = [&](const auto& order) {
      for (int tries = 0; tries < 20; ++tries) {
        if (!std::holds_alternative<Error>(order().front())) return;
      }
      checker_.violation("progress", "an operator could not get through");
    };
    insist([&] { return store.freeze({plan.name}, {.reason = "why", .expires = plan.expires}); });
    if (!plan.lifted_after) return;
    process.block_until(scheduler_.now() + *plan.lifted_after);
    insist([&] { return store.unfreeze({plan.name}, {}, ""); });
  });
}

void LockWorld::run() {
  scheduler_.run();
  checker_.check_for_leftovers();
}

ClientFate LockWorld::live(const ClientPlan& plan, SimulatedProcess& process) {
  using End = ClientFate::End;
  ClientFate fate;
  LockStore store({.label = "memory", .records = store_.connect(process, plan.distance)}, process.runtime());
  auto lock = store.new_lock(plan.names, plan.request);
  const std::vector<Key> keys = keys_of(lock->grants());
  checker_.arriving(keys, plan.request);
  Alarm cancel(scheduler_, plan.cancelled_at);
  // A caller of several names leaves a frozen one's queue in order to start again from its first name,
  // and so does one whose first name is taken over.
  // One with an owner leaves for that owner's reservation.
  const bool may_start_again =
      ((names_may_be_given_back_ || plan.request.attempt) && keys.size() > 1) || !plan.request.owner.empty();
  if (plan.timeout || plan.term.until || plan.cancelled_at != Duration::max() || plan.faults.dies_at < 1h ||
      may_start_again)
    checker_.leaving(keys);
  try {
    auto result = wait_for(std::move(lock), store.with_default_lease(plan.term), {plan.timeout, {&cancel}},
                           process.runtime());
    if (auto* hold = std::get_if<Hold>(&result)) {
      fate.granted_at = scheduler_.now();
      fate.slot = hold->grants().front().slot;
      fate.has_reentered = std::ranges::any_of(hold->grants(), &Grant::is_reentered);
      fate.has_taken_over = std::ranges::any_of(hold->grants(), &Grant::is_takeover);
      // A client that was paused may hear of a grant that is already over, and then starts nothing.
      if (process.now() < hold->standing().times.force) {
        checker_.deploys().acquired(hold->grants(), plan.request);
        checker_.pools().acquired(hold->grants());
      }
      if (!plan.request.watched) lend_and_release(plan, process, store, *hold);
      const auto loss = plan.request.watched ? work(plan, process, *hold) : std::nullopt;
      fate.end = loss ? End::lost : End::finished;
      if (loss) fate.message = loss->reason;
    } else {
      fate.end = end_without_lock(plan, result);
    }
  } catch (const Error& error) {
    fate = {end_by_error(error, keys), fate.granted_at, {}, error.what()};
  } catch (const Crash&) {
    return fate;
  }
  const bool told_of_leftover = (fate.granted_at && (fate.end == End::failed || plan.leaves_it_held)) ||
                                process.has_said(keys.front().id);
  if (!told_of_leftover) checker_.left_cleanly(keys, process.has_said("Could not leave the queue"));
  return fate;
}

ClientFate::End LockWorld::end_by_error(const Error& error, const std::vector<Key>& keys) {
  if (error.fault() != Fault::usage && error.fault() != Fault::removed) return ClientFate::End::failed;
  if (std::ranges::none_of(
          keys, [&](const Key& key) { return checker_.pools().may_be_refused_or_removed(key.id); }))
    return ClientFate::End::failed;
  return error.fault() == Fault::removed ? ClientFate::End::removed : ClientFate::End::refused;
}

ClientFate::End LockWorld::end_without_lock(const ClientPlan& plan, const WaitResult& result) {
  const auto* timed_out = std::get_if<TimedOut>(&result);
  if (timed_out == nullptr) return ClientFate::End::cancelled;
  const Busy& busy = timed_out->last_seen;
  if (!busy.superseded_by) return busy.status.freeze ? ClientFate::End::frozen : ClientFate::End::busy;
  checker_.deploys().superseded(busy.status.name, plan.request);
  return ClientFate::End::superseded;
}

/// What `acquire`, the jobs that need it and a last job with `release` do. The release does not wait for
/// them.
void LockWorld::lend_and_release(const ClientPlan& plan, SimulatedProcess& process, LockStore& store,
                                 const Hold& hold) {
  const std::vector<Key> keys = parse_keys(format_keys(hold.keys()));
  // Work that is given no key has nothing to stop it, so with borrowers there is no other.
  if (plan.borrowers.empty())
    checker_.working(hold.grants(), {}, plan.request.shared, process.true_time(hold.standing().times.force));
  for (const ClientPlan& borrower : plan.borrowers) {
    const std::string id = "borrower " + std::to_string(++borrowers_);
    scheduler_.spawn(scheduler_.now() + borrower.arrives, [=, this] { borrow(borrower, keys, id); });
  }
  process.block_until(scheduler_.now() + plan.works_for);
  checker_.stopped(keys, {});
  if (plan.leaves_it_held) return;
  for (const auto& outcome : store.release(keys, {.by = "a last job", .give_up = process.now() + 90s})) {
    if (const auto* error = std::get_if<Error>(&outcome)) throw Error(*error);
    if (std::get<Release>(outcome).outcome == ReleaseOutcome::in_use)
      checker_.violation("progress", "a release waited in vain");
  }
}

void LockWorld::borrow(const ClientPlan& plan, const std::vector<Key>& keys, const std::string& id) {
  ProcessFaults faults = plan.faults;
  if (faults.dies_at < 1h) faults.dies_at += scheduler_.now();
  SimulatedProcess process(scheduler_, random_, faults);
  LockStore store({.label = "memory", .records = store_.connect(process, plan.distance)}, process.runtime());
  try {
    auto borrowed = store.borrow(keys, id, plan.term.lease);
    auto* hold = std::get_if<Hold>(&borrowed);
    if (hold != nullptr && work(plan, process, *hold)) ++stopped_borrowers_;
  } catch (const Error& error) {
    if (!error.transient()) checker_.violation("progress", error.cause());
  } catch (const Crash&) {
    return;
  }
}

/// This fiber stands for the process that tells the guard of each renewal. The guard ends the work at the
/// last times that it was told, even while the client is frozen or dead.
std::optional<Loss> LockWorld::work(const ClientPlan& plan, SimulatedProcess& process, Hold& hold) {
  hold.keep({plan.grace, plan.outlasts_lapse});
  const std::string worker = hold.borrower().value_or("");
  Duration ends = scheduler_.now() + plan.works_for;
  bool was_stopped = false;
  for (StopTimes times; scheduler_.now() < ends;) {
    hold.changed().clear();
    const Standing standing = hold.standing();
    const Instant at = process.now();
    const bool is_out_of_time = at >= times.ask || at >= standing.times.ask;
    if (is_out_of_time && (standing.loss || !plan.outlasts_lapse) && !std::exchange(was_stopped, true))
      ends = std::min(ends, scheduler_.now() + plan.tidies_for);
    if (!was_stopped || standing.times.ask <= at) times = standing.times;
    if (was_stopped) ends = std::min(ends, process.true_time(times.force));
    if (scheduler_.now() >= ends) break;
    checker_.working(hold.grants(), worker, plan.request.shared, process.true_time(times.force));
    Alarm done(scheduler_, ends);
    process.sleep_until(at < times.ask ? times.ask : never, {&done, &hold.changed()});
  }
  checker_.stopped(hold.keys(), worker);
  const Instant ended_at = process.now();
  const bool was_in_time = !was_stopped && ended_at < hold.standing().times.ask;
  const Verdict verdict = hold.finish({.at = ended_at, .was_stopped = was_stopped});
  if (was_in_time && verdict.loss && verdict.loss->kind == Loss::Kind::lost)
    checker_.violation("verdict", "work that ended within its lease was told that " + verdict.loss->reason);
  if (verdict.failure) throw Error(*verdict.failure);
  return verdict.loss && verdict.loss->kind != Loss::Kind::expired ? verdict.loss : std::nullopt;
}

}  // namespace holdfast::testing
