// What it costs, in writes and in idle time, when callers all arrive at once.
#include <boost/test/unit_test.hpp>

#include "simulation/crowd_scene.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(rush_cost)

double writes_each_in_a_rush(int clients) {
  LockWorld world(1, distant_store, true);
  for (int client = 0; client < clients; ++client) world.add({.arrives = client * 1ms, .works_for = 200ms});
  world.run();
  expect_no_violation(world);
  BOOST_TEST(count_ends(world, ClientFate::End::finished) == world.fates().size());
  BOOST_TEST_MESSAGE(clients << " clients: " << world.store().writes() << " writes, " << world.store().reads()
                             << " reads, " << to_milliseconds(world.now()) << " ms");
  return static_cast<double>(world.store().writes()) / clients;
}

BOOST_AUTO_TEST_CASE(a_rush_costs_few_writes_each) {
  const double in_a_large_rush = writes_each_in_a_rush(256);
  BOOST_TEST(in_a_large_rush <= 12);
  BOOST_TEST(in_a_large_rush <= 3 * writes_each_in_a_rush(25));
}

BOOST_AUTO_TEST_CASE(the_lock_is_not_left_idle_while_the_losers_of_a_race_back_off) {
  constexpr Duration round_trip = 80ms;
  constexpr Duration work = 500ms;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    LockWorld world(seed, instant_store, true);
    for (int client = 0; client < 6; ++client)
      world.add({.arrives = client * 3ms, .works_for = work, .distance = link_of(round_trip)});
    world.run();
    expect_all_to_finish(world);
    std::vector<Duration> grants;
    for (const ClientFate& fate : world.fates()) grants.push_back(fate.granted_at.value_or(0s));
    std::ranges::sort(grants);
    for (std::size_t next = 1; next < grants.size(); ++next)
      BOOST_TEST((grants[next] - grants[next - 1] - work) / round_trip <= 20, "seed " << seed);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
