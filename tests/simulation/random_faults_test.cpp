// Each seed draws a store, some clients and their faults, and runs the production lock code among them.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <map>

#include "simulation/scenario.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(random_faults)

using End = ClientFate::End;

/// Its release gets only a short try, since the lock is free anyway.
bool has_reached_its_fixed_end(const ClientPlan& plan, const ClientFate& fate) {
  return plan.term.expires && fate.granted_at && fate.ended_at >= *fate.granted_at + *plan.term.expires;
}

void check_progress(LockWorld& world, const Scenario& scenario) {
  for (std::size_t index = 0; index < scenario.clients.size(); ++index) {
    const ClientFate& fate = world.fates()[index];
    if (fate.ended_at > scenario.time_allowed && scenario.clients[index].comes_again_until == 0s)
      world.checker().violation("progress", "a client starved");
    const bool failed = fate.end == End::failed && !has_reached_its_fixed_end(scenario.clients[index], fate);
    if (scenario.calm && (fate.end == End::lost || failed)) {
      world.checker().violation("progress",
                                "a client within the capacity failed with no fault: " + fate.message);
    }
  }
  // Whatever was left behind runs out or is skipped.
  world.add({.arrives = std::max(world.now(), faults_until) + 13s,
             .names = scenario.names,
             .request = {.slots = scenario.slots},
             .timeout = 30s + scenario.longest_term});
  world.run();
  if (world.fates().back().end != End::finished)
    world.checker().violation("progress", "the lock stayed stuck. " + world.fates().back().message);
}

struct Findings {
  std::vector<std::string> violations;
  std::vector<ClientFate> fates;
  int stopped_borrowers;
};

Findings simulate(std::int64_t seed, const std::function<void(StoreBehaviour&)>& break_the_store = {}) {
  SeededRandom random(seed);
  Scenario scenario = draw_scenario(random);
  if (break_the_store) break_the_store(scenario.store);
  LockWorld world(random.next(), scenario.store, scenario.keeps_every_waiter());
  for (const ClientPlan& plan : scenario.clients) world.add(plan);
  // A hold that nobody watches is freed at once, whatever work goes on under it.
  const bool all_watched = std::ranges::all_of(scenario.clients, [](const ClientPlan& plan) {
    return plan.request.watched || !plan.borrowers.empty();
  });
  if (!scenario.calm && all_watched && random.one_in(3)) world.unlock("a", random.up_to(6s));
  world.run();
  if (random.one_in(3)) world.expire_idle_record("a", world.now() + 5s);
  check_progress(world, scenario);
  return {world.checker().violations(), world.fates(), world.stopped_borrowers()};
}

bool breaks(const Findings& findings, const std::string& promise) {
  return std::ranges::any_of(findings.violations,
                             [&](const auto& text) { return text.starts_with(promise); });
}

BOOST_AUTO_TEST_CASE(no_seed_breaks_a_promise) {
  std::map<End, std::int64_t> ends;
  int broken = 0;
  int stopped_borrowers = 0;
  for (const auto seed : seeds(3000)) {
    const Findings findings = simulate(seed);
    for (const auto& fate : findings.fates) ++ends[fate.end];
    stopped_borrowers += findings.stopped_borrowers;
    if (findings.violations.empty()) continue;
    BOOST_ERROR("seed " << seed << ": " << findings.violations.front());
    if (++broken == 10) return;
  }
  // A simulation in which nothing goes wrong would prove nothing.
  if (seeds(3000).size() >= 1000) BOOST_TEST((ends.size() == 6U && stopped_borrowers > 0));
  for (const auto& [end, count] : ends) BOOST_TEST_MESSAGE("end " << static_cast<int>(end) << ": " << count);
}

// A release that is repeated just as another caller takes the lock is rare among the seeds above.
BOOST_AUTO_TEST_CASE(short_holds_that_follow_each_other_over_a_bad_link_report_no_loss) {
  for (const auto seed : seeds(1000)) {
    SeededRandom random(seed);
    const StoreBehaviour bad_link{
        .distrusted = false, .faults_until = faults_until, .fault_one_in = 2, .longest_delay = 100ms};
    LockWorld world(random.next(), bad_link, /*calm=*/false);
    for (int caller = 0; caller < 3; ++caller) world.add({.arrives = caller * random.between(100ms, 200ms)});
    world.run();
    const auto& violations = world.checker().violations();
    BOOST_TEST_REQUIRE(violations.empty(), "seed " << seed << ": " << join(violations, "; "));
  }
}

BOOST_AUTO_TEST_CASE(a_seed_replays_exactly) {
  const auto ending_times = [](const Findings& findings) {
    std::vector<std::int64_t> times;
    for (const auto& fate : findings.fates) times.push_back(fate.ended_at.count());
    return times;
  };
  BOOST_TEST(ending_times(simulate(7)) == ending_times(simulate(7)));
  BOOST_TEST(ending_times(simulate(7)) != ending_times(simulate(8)));
}

void expect_two_holders_that_replay(const std::function<void(StoreBehaviour&)>& break_the_store) {
  const auto shows_two_holders = [&](int seed) {
    return breaks(simulate(seed, break_the_store), "exclusion");
  };
  const auto tried = std::views::iota(1, 2000);
  const auto seed = std::ranges::find_if(tried, shows_two_holders);
  BOOST_TEST_REQUIRE((seed != tried.end()));
  // Each violation has its time, to the millisecond.
  BOOST_TEST(simulate(*seed, break_the_store).violations == simulate(*seed, break_the_store).violations);
}

BOOST_AUTO_TEST_CASE(a_broken_compare_and_swap_is_caught_and_its_seed_replays_the_failure) {
  for (const auto broken : {CompareAndSwap::racy, CompareAndSwap::ignored})
    expect_two_holders_that_replay([&](StoreBehaviour& store) { store.compare_and_swap = broken; });
}

BOOST_AUTO_TEST_CASE(believing_clocks_that_disagree_is_caught) {
  expect_two_holders_that_replay([](StoreBehaviour& store) { store.believes_every_clock = true; });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
