// Fifty slots and 250 callers at 100 ms, with leases that the callers chose.
#include <boost/test/unit_test.hpp>

#include "simulation/crowd_scene.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(full_slots)

void fill_the_slots(LockWorld& world, Duration lease) {
  for (int caller = 0; caller < 250; ++caller) {
    world.add(
        {.request = {.slots = {50}}, .term = {.lease = lease}, .works_for = 30s, .distance = link_of(100ms)});
  }
  world.run();
  expect_no_violation(world);
}

BOOST_AUTO_TEST_CASE(a_lease_within_the_capacity_is_kept) {
  LockWorld world(1, instant_store, false);
  fill_the_slots(world, 30s);
  expect_all_to_finish(world);
}

BOOST_AUTO_TEST_CASE(beyond_the_capacity_the_messages_name_contention_and_the_lease) {
  LockWorld world(1, instant_store, false);
  fill_the_slots(world, 10s);
  BOOST_TEST_MESSAGE(count_ends(world, ClientFate::End::lost) << " lost");
  for (const ClientFate& fate : world.fates()) {
    if (fate.end == ClientFate::End::finished) continue;
    BOOST_TEST_REQUIRE(mentions(fate.message, "contention"));
    BOOST_TEST_REQUIRE(mentions(fate.message, "longer lease"));
  }
  const auto was_warned = [](const ClientFate& fate) {
    return !fate.warnings.empty() && fate.warnings.front().find("Give a lease of") != std::string::npos;
  };
  BOOST_TEST(std::ranges::count_if(world.fates(), was_warned) > 150);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
