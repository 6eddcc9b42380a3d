// Set scenes with many clients, in simulated time, so that their bounds do not depend on the machine.
#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "simulation/crowd_scene.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(crowds)

using End = ClientFate::End;

BOOST_AUTO_TEST_CASE(a_rush_does_not_starve_the_holder) {
  LockWorld world(2, distant_store, true);
  world.add({.term = {.lease = 10s}, .works_for = 60s});
  for (int client = 0; client < 256; ++client) world.add({.arrives = 2s + client * 1ms, .timeout = 40s});
  world.run();
  expect_no_violation(world);
  BOOST_TEST((world.fates().front().end == End::finished));
  BOOST_TEST(count_ends(world, End::busy) == 256U);
}

BOOST_AUTO_TEST_CASE(clients_are_served_as_they_came_whatever_their_clocks_say) {
  LockWorld world(3, distant_store, true);
  world.add({.works_for = 20s});
  for (int client = 1; client <= 30; ++client) {
    world.add({.arrives = 1s + client * 400ms, .works_for = 100ms, .faults = {.skew = 1h}});
  }
  world.run();
  expect_no_violation(world);
  BOOST_TEST(std::ranges::is_sorted(world.fates(), {}, &ClientFate::granted_at));
}

BOOST_AUTO_TEST_CASE(a_hundred_dead_waiters_cost_seconds) {
  LockWorld world(4, distant_store, true);
  world.add({.works_for = 60s});
  for (int client = 0; client < 100; ++client)
    world.add({.arrives = 1s + client * 300ms, .faults = {.dies_at = 50s}});
  world.add({.arrives = 45s});
  world.run();
  expect_no_violation(world);
  BOOST_TEST(to_milliseconds(world.fates().back().granted_at.value() - world.fates().front().ended_at) <
             25'000);
}

BOOST_AUTO_TEST_CASE(a_single_try_gets_past_a_dead_holder_and_a_dead_waiter) {
  LockWorld world(5, distant_store, true);
  world.add({.term = {.lease = 10s}, .works_for = 1h, .faults = {.dies_at = 3s}});
  world.add({.arrives = 1s, .faults = {.dies_at = 3s}});
  world.add({.arrives = 8s, .timeout = 0s});
  world.add({.arrives = 16s, .timeout = 0s});
  world.run();
  expect_no_violation(world);
  BOOST_TEST((world.fates()[2].end == End::busy));
  BOOST_TEST((world.fates()[3].end == End::finished));
}

BOOST_AUTO_TEST_CASE(a_waiter_that_was_skipped_alive_returns_to_its_place) {
  LockWorld world(6, distant_store, false);
  world.add({.works_for = 5s});
  world.add({.arrives = 1s, .faults = {.frozen_from = 2s, .frozen_until = 12s}});
  world.add({.arrives = 2s, .works_for = 10s});
  world.add({.arrives = 3s});
  world.run();
  expect_no_violation(world);
  const auto& fates = world.fates();
  BOOST_TEST((fates[2].granted_at < fates[1].granted_at));
  BOOST_TEST((fates[1].granted_at < fates[3].granted_at));
}

BOOST_AUTO_TEST_CASE(a_stream_of_readers_does_not_starve_a_writer) {
  LockWorld world(7, distant_store, true);
  world.add({.arrives = 5s});
  for (int reader = 0; reader < 60; ++reader) {
    world.add({.arrives = reader * 1s + 500ms, .request = {.shared = true}, .works_for = 3s});
  }
  world.run();
  expect_no_violation(world);
  BOOST_TEST(to_milliseconds(world.fates().front().granted_at.value()) < 10'000);
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_conditions_is_refused_every_time) {
  LockWorld world(8, {.compare_and_swap = CompareAndSwap::ignored}, true);
  for (int client = 0; client < 20; ++client) world.add({.arrives = client * 15ms});
  world.run();
  for (const auto& fate : world.fates())
    BOOST_TEST(fate.message.find("ignores conditional writes") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
