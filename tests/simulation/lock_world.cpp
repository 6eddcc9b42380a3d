#include "simulation/lock_world.h"

#include "base/error.h"
#include "lock/forced_unlock.h"
#include "lock/wait.h"

namespace holdfast::testing {

LockWorld::LockWorld(std::uint64_t seed, const StoreBehaviour& behaviour, bool calm)
    : random_(seed), store_(scheduler_, random_, behaviour), checker_(scheduler_, calm) {
  store_.on_change = [this](const RecordId& id, const std::string& bytes) {
    checker_.record_changed(id.name, bytes);
  };
}

void LockWorld::add(const ClientPlan& plan) {
  scheduler_.spawn(plan.arrives, [this, plan, index = fates_.size()] {
    SimulatedProcess process(scheduler_, random_, plan.faults);
    ClientFate fate = live(plan, process);
    fate.ended_at = scheduler_.now();
    fates_[index] = std::move(fate);
  });
  fates_.emplace_back();
}

void LockWorld::expire_idle_record(const std::string& name, Duration time) {
  scheduler_.at(time, [this, name] {
    if (checker_.idle(name)) store_.erase({RecordKind::lock, name});
  });
}

void LockWorld::unlock(const std::string& name, Duration time) {
  scheduler_.spawn(time, [this, name] {
    SimulatedProcess process(scheduler_, random_, {});
    const LockStore store({.label = "memory", .records = store_.connect(process)}, process.runtime());
    try {
      unlock_by_force(store, name, {"an operator", ""}, false);
    } catch (const Error& error) {
      if (!error.transient()) checker_.violation("progress", error.cause());
    }
  });
}

void LockWorld::run() {
  scheduler_.run();
  checker_.check_for_leftovers();
}

ClientFate LockWorld::live(const ClientPlan& plan, SimulatedProcess& process) {
  using End = ClientFate::End;
  ClientFate fate;
  LockStore store({.label = "memory", .records = store_.connect(process)}, process.runtime());
  auto lock = store.new_lock(plan.names, plan.request);
  const std::vector<Key> keys = keys_of(lock->grants());
  Alarm cancel(scheduler_, plan.cancelled_at);
  if (plan.timeout || plan.cancelled_at != Duration::max() || plan.faults.dies_at < 1h)
    checker_.leaving(keys);
  try {
    auto result = wait_for(std::move(lock), plan.term, {plan.timeout, {&cancel}}, process.runtime());
    if (auto* hold = std::get_if<Hold>(&result)) {
      fate.granted_at = scheduler_.now();
      const End end = work(plan, process, *hold);
      checker_.stopped(keys);
      if (plan.request.watched) {
        hold->release();
      } else {
        for (const Key& key : parse_keys(format_keys(hold->keys()))) store.release(key);
      }
      fate.end = end;
    } else {
      fate.end = std::holds_alternative<TimedOut>(result) ? End::busy : End::cancelled;
    }
  } catch (const Error& error) {
    fate = {End::failed, fate.granted_at, {}, error.what()};
  } catch (const Crash&) {
    return fate;
  }
  const bool told_of_leftover = (fate.granted_at && fate.end == End::failed) ||
                                std::ranges::any_of(process.warnings(), [&](const std::string& warning) {
                                  return warning.find(keys.front().id) != std::string::npos;
                                });
  if (!told_of_leftover) checker_.left_cleanly(keys);
  return fate;
}

ClientFate::End LockWorld::work(const ClientPlan& plan, SimulatedProcess& process, Hold& hold) {
  // The guard ends the work at this time even while the client is frozen or dead.
  const auto work_until = [&](const StopTimes& times) {
    checker_.working(hold.grants(), plan.request.shared, process.true_time(times.force));
  };
  work_until(hold.stop_times());
  Alarm done(scheduler_, scheduler_.now() + plan.works_for);
  if (!plan.request.watched) {
    process.block_until(done.time());
    return ClientFate::End::finished;
  }
  const auto loss = hold.keep({{&done}, work_until, plan.outlasts_lapse});
  return loss && loss->kind != Loss::Kind::expired ? ClientFate::End::lost : ClientFate::End::finished;
}

}  // namespace holdfast::testing
