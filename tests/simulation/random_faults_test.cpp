// Each seed draws a store, some clients and their faults, and runs the production lock code among them.
#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <map>

#include "simulation/play.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(random_faults)

using End = ClientFate::End;

Findings simulate(std::int64_t seed, const BreakTheStore& break_the_store = {}) {
  return play(draw_scenario, seed, break_the_store);
}

BOOST_AUTO_TEST_CASE(no_seed_breaks_a_promise) {
  std::map<End, std::int64_t> ends;
  int stopped_borrowers = 0;
  expect_no_seed_breaks_a_promise(draw_scenario, 3000, [&](const Findings& findings) {
    for (const auto& fate : findings.fates) ++ends[fate.end];
    stopped_borrowers += findings.stopped_borrowers;
  });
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

void expect_two_holders_that_replay(const BreakTheStore& break_the_store) {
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
