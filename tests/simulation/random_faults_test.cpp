// Each seed draws a store, some clients and their faults, and runs the production lock code among them.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <map>

#include "simulation/lock_world.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(random_faults)

using End = ClientFate::End;

constexpr Duration faults_until = 12s;
constexpr Duration end_of_the_world = 2h;

struct Scenario {
  bool calm = false;
  Slots slots;
  bool has_readers = false;
  std::vector<std::string> names{"a"};
  StoreBehaviour store;
};

Scenario draw_scenario(SeededRandom& random) {
  Scenario scenario;
  scenario.calm = random.one_in(5);
  const int kind = random.below(5);
  if (kind == 0) scenario.slots.count = 2 + random.below(2);
  scenario.has_readers = kind == 1 || (kind == 2 && random.one_in(2));
  if (kind == 2) scenario.names = {"a", "b", "c"};

  StoreBehaviour& store = scenario.store;
  store.distrusted = !random.one_in(3);
  store.resolution = store.distrusted || random.one_in(2) ? Duration(1s) : Duration(1us);
  store.most_latency = random.between(10ms, 50ms);
  if (scenario.calm) return scenario;
  store.faults_until = faults_until;
  store.fault_one_in = 3 + random.below(30);
  store.longest_delay = random.one_in(2) ? 1s : 15s;
  if (random.one_in(4)) {
    store.outage_from = random.up_to(6s);
    store.outage_until = store.outage_from + random.up_to(6s);
  }
  return scenario;
}

ClientPlan draw_client(SeededRandom& random, const Scenario& scenario) {
  ClientPlan plan;
  plan.arrives = random.up_to(random.one_in(2) ? 100ms : 8s);
  plan.names = {};
  for (int count = 1 + random.below(3); count > 0; --count) {
    plan.names.push_back(scenario.names[random.below(static_cast<int>(scenario.names.size()))]);
  }
  const Duration ttl = random.between(3s, 6s);
  plan.request = {.slots = scenario.slots, .shared = scenario.has_readers && !random.one_in(3)};
  plan.term = {.lease = ttl};
  if (random.one_in(4)) {
    plan.term = {.expires = ttl};
    plan.request.watched = random.one_in(2);
  } else if (random.one_in(6)) {
    plan.term.expires = ttl * 3 / 2;
  }
  if (random.one_in(4)) plan.timeout = random.one_in(2) ? 0s : random.up_to(4s);
  if (random.one_in(8)) plan.cancelled_at = plan.arrives + random.up_to(random.one_in(2) ? 300ms : 3s);
  plan.works_for = random.up_to(random.one_in(4) ? ttl * 2 : 400ms);
  plan.outlasts_lapse = random.one_in(3);
  plan.tidies_for = random.up_to(random.one_in(2) ? ttl * 2 : 100ms);
  plan.grace = random.up_to(ttl * 2);

  plan.faults = {.skew = random.one_in(2) ? 2s : 3h, .dies_at = end_of_the_world};
  if (scenario.calm) return plan;
  plan.faults.until = faults_until;
  plan.faults.freeze_one_in = random.one_in(2) ? 40 : 0;
  plan.faults.longest_freeze = ttl * 2;
  if (random.one_in(5)) plan.faults.dies_at = plan.arrives + random.up_to(random.one_in(2) ? 500ms : 4s);
  return plan;
}

/// A reservation that is long beside its borrowers' leases, and that is released while some may still work.
void add_borrowers(SeededRandom& random, const Scenario& scenario, ClientPlan& plan) {
  plan.request.watched = false;
  plan.term = {.expires = 10s};
  plan.works_for = random.up_to(5s);
  for (int count = 1 + random.below(2); count > 0; --count) {
    ClientPlan borrower = draw_client(random, scenario);
    if (borrower.faults.dies_at < end_of_the_world) borrower.faults.dies_at -= borrower.arrives;
    borrower.arrives = random.up_to(2s);
    borrower.request.shared = plan.request.shared;
    borrower.term = {.lease = random.between(3s, 6s)};
    borrower.works_for = random.up_to(8s);
    plan.borrowers.push_back(borrower);
  }
}

void check_progress(LockWorld& world, const Scenario& scenario, const std::vector<ClientPlan>& plans) {
  for (std::size_t index = 0; index < plans.size(); ++index) {
    const ClientFate& fate = world.fates()[index];
    if (fate.ended_at > faults_until + 3min) world.checker().violation("progress", "a client never ended");
    if (scenario.calm && (fate.end == End::lost || fate.end == End::failed)) {
      world.checker().violation("progress", "a client failed with no fault: " + fate.message);
    }
  }
  // Whatever was left behind runs out or is skipped.
  world.add({.arrives = std::max(world.now(), faults_until) + 13s,
             .names = scenario.names,
             .request = {.slots = scenario.slots},
             .timeout = 30s});
  world.run();
  if (world.fates().back().end != End::finished)
    world.checker().violation("progress", "the lock stayed stuck. " + world.fates().back().message);
}

struct Findings {
  std::vector<std::string> violations;
  std::vector<ClientFate> fates;
  int stopped_borrowers;
};

Findings simulate(std::int64_t seed, CompareAndSwap compare_and_swap = CompareAndSwap::atomic) {
  SeededRandom random(seed);
  Scenario scenario = draw_scenario(random);
  scenario.store.compare_and_swap = compare_and_swap;
  LockWorld world(random.next(), scenario.store, scenario.calm);
  std::vector<ClientPlan> plans(2 + random.below(4));
  for (auto& plan : plans) {
    plan = draw_client(random, scenario);
    if (random.one_in(6)) add_borrowers(random, scenario, plan);
    world.add(plan);
  }
  // A hold that nobody watches is freed at once, whatever work goes on under it.
  const bool all_watched = std::ranges::all_of(
      plans, [](const ClientPlan& plan) { return plan.request.watched || !plan.borrowers.empty(); });
  if (!scenario.calm && all_watched && random.one_in(3)) world.unlock("a", random.up_to(6s));
  world.run();
  if (random.one_in(3)) world.expire_idle_record("a", world.now() + 5s);
  check_progress(world, scenario, plans);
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
    if (!violations.empty()) BOOST_FAIL("seed " << seed << ": " << violations.front());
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

BOOST_AUTO_TEST_CASE(a_broken_compare_and_swap_is_caught_and_its_seed_replays_the_failure) {
  for (const auto broken : {CompareAndSwap::racy, CompareAndSwap::ignored}) {
    const auto shows_two_holders = [&](int seed) { return breaks(simulate(seed, broken), "exclusion"); };
    const auto tried = std::views::iota(1, 500);
    const auto seed = std::ranges::find_if(tried, shows_two_holders);
    BOOST_TEST_REQUIRE((seed != tried.end()));
    // Each violation has its time, to the millisecond.
    BOOST_TEST(simulate(*seed, broken).violations == simulate(*seed, broken).violations);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
