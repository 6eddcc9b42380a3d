#include "simulation/play.h"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <ranges>

#include "lock/queue/format.h"
#include "support/seeds.h"

namespace holdfast::testing {
namespace {

using Fate = ClientFate::End;

/// Its release gets only a short try, since the lock is free anyway.
bool has_reached_its_fixed_end(const ClientPlan& plan, const ClientFate& fate) {
  return plan.term.expires && fate.granted_at && fate.ended_at >= *fate.granted_at + *plan.term.expires;
}

void check_progress(LockWorld& world, const Scenario& scenario) {
  for (std::size_t index = 0; index < scenario.clients.size(); ++index) {
    const ClientFate& fate = world.fates()[index];
    if (fate.ended_at > scenario.time_allowed && scenario.clients[index].comes_again_until == 0s)
      world.checker().violation("progress", "a client starved");
    const bool failed = fate.end == Fate::failed && !has_reached_its_fixed_end(scenario.clients[index], fate);
    if (scenario.calm && (fate.end == Fate::lost || failed)) {
      world.checker().violation("progress",
                                "a client within the capacity failed with no fault: " + fate.message);
    }
  }
  // An empty pool would rightly refuse the last caller.
  if (!scenario.stored_pool.empty()) world.change_pool("a", {{faults_until, PoolChange::add, {"spare"}}});
  // Whatever was left behind runs out or is skipped.
  world.add({.arrives = std::max(world.now(), faults_until) + 13s,
             .names = scenario.names,
             .request = {.slots = scenario.slots},
             .timeout = 30s + scenario.longest_term});
  world.run();
  if (world.fates().back().end != Fate::finished)
    world.checker().violation("progress", "the lock stayed stuck. " + world.fates().back().message);
}

/// In each group, the highest number among the callers that stay must get the lock, unless a higher one has.
void check_that_the_newest_deployed(LockWorld& world, const Scenario& scenario) {
  for (std::size_t index = 0; index < scenario.clients.size(); ++index) {
    const ClientPlan& plan = scenario.clients[index];
    const ClientFate& fate = world.fates()[index];
    const bool has_stayed = !plan.timeout && plan.cancelled_at == Duration::max() &&
                            plan.faults.dies_at > 1h && fate.end != Fate::failed;
    // The checker has seen to it that a higher number was granted before anyone left as superseded.
    if (plan.request.sequence && has_stayed && !fate.granted_at && fate.end != Fate::superseded)
      world.checker().violation("newest", "a live run neither deployed nor was superseded");
  }
}

}  // namespace

Findings play(Scenario (*draw)(SeededRandom&), std::int64_t seed, const BreakTheStore& break_the_store) {
  SeededRandom random(seed);
  Scenario scenario = draw(random);
  if (break_the_store) break_the_store(scenario.store);
  LockWorld world(random.next(), scenario.store, scenario.keeps_every_waiter());
  if (!scenario.stored_pool.empty()) {
    for (const std::string& name : scenario.names) world.store_pool(name, scenario.stored_pool);
    world.change_pool("a", scenario.pool_steps);
  }
  for (const ClientPlan& plan : scenario.clients) world.add(plan);
  for (const FreezePlan& freeze : scenario.freezes) world.freeze(freeze);
  // A hold that nobody watches is freed at once, whatever work goes on under it.
  const bool all_watched = std::ranges::all_of(scenario.clients, [](const ClientPlan& plan) {
    return plan.request.watched || !plan.borrowers.empty();
  });
  if (!scenario.calm && all_watched && random.one_in(3)) world.unlock("a", random.up_to(6s));
  for (const Duration time : scenario.unlocks_by_id) {
    if (all_watched) world.unlock_last("a", time);
  }
  world.run();
  check_that_the_newest_deployed(world, scenario);
  if (random.one_in(3)) world.expire_idle_record("a", world.now() + 5s);
  check_progress(world, scenario);
  return {world.checker().violations(), world.fates(), world.stopped_borrowers()};
}

void expect_no_seed_breaks_a_promise(Scenario (*draw)(SeededRandom&), std::int64_t usual_seeds,
                                     const std::function<void(const Findings&)>& count) {
  int broken = 0;
  for (const auto seed : seeds(usual_seeds)) {
    const Findings findings = play(draw, seed);
    count(findings);
    if (findings.violations.empty()) continue;
    BOOST_ERROR("seed " << seed << ": " << findings.violations.front());
    BOOST_TEST_REQUIRE(++broken < 10);
  }
}

bool is_caught(Scenario (*draw)(SeededRandom&), const std::string& promise, void (*distort)(Record&)) {
  const auto break_the_store = [&](StoreBehaviour& store) {
    store.distorts = [distort](const std::string& bytes) {
      Record record = decode_record(bytes, "");
      distort(record);
      return encode_record(record);
    };
  };
  return std::ranges::any_of(std::views::iota(1, 500),
                             [&](int seed) { return breaks(play(draw, seed, break_the_store), promise); });
}

bool breaks(const Findings& findings, const std::string& promise) {
  return std::ranges::any_of(findings.violations,
                             [&](const auto& text) { return text.starts_with(promise); });
}

}  // namespace holdfast::testing
