// What waiters that die, or only stall, cost those behind them.
#include "simulation/crowd_scene.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(dead_waiters, SoundWorld<false>)

const LockRequest reader{.shared = true};

/// The longest that a caller waits for a lock that it could have, but for `dead` others that were killed
/// ahead of it. They are killed at each moment between two check-ins. A holder that works for an hour stays.
Duration longest_delay(const ClientPlan& holder, const LockRequest& of_the_dead, int dead,
                       const LockRequest& living) {
  Duration longest{};
  for (Duration killed_at = 1min; killed_at < 1min + 8s; killed_at += 500ms) {
    LockWorld world(killed_at.count(), {}, /*calm=*/false);
    world.add(holder);
    for (int index = 0; index < dead; ++index)
      world.add({.arrives = 5s + index * 1s, .request = of_the_dead, .faults = {.dies_at = killed_at}});
    world.add({.arrives = 30s, .request = living});
    world.run();
    expect_no_violation(world);
    const Duration free_at = holder.works_for < 1h ? std::max(killed_at, holder.works_for) : killed_at;
    BOOST_TEST((world.fates().back().granted_at > killed_at));
    longest = std::max(longest, world.fates().back().granted_at.value_or(24h) - free_at);
  }
  // scripts/bench shows this message.
  BOOST_TEST_MESSAGE(boost::unit_test::framework::current_test_case().p_name
                     << ", with " << dead << " killed: " << to_milliseconds(longest) << " ms");
  return longest;
}

BOOST_AUTO_TEST_CASE(a_reader_behind_killed_writers_joins_the_readers_within_20_s) {
  for (const int dead : {1, 10})
    BOOST_TEST((longest_delay({.request = reader, .works_for = 1h}, {}, dead, reader) < 20s));
}

BOOST_AUTO_TEST_CASE(a_waiter_behind_ten_killed_ones_gets_the_freed_lock_within_20_s) {
  BOOST_TEST((longest_delay({.works_for = 2min}, {}, 10, {}) < 20s));
}

BOOST_AUTO_TEST_CASE(a_small_count_behind_killed_large_ones_gets_a_free_slot_within_20_s) {
  const LockRequest one{.slots = {3}};
  BOOST_TEST((longest_delay({.request = one, .works_for = 1h}, {.slots = {3}, .count = 3}, 10, one) < 20s));
}

BOOST_AUTO_TEST_CASE(readers_that_only_try_once_get_past_a_killed_writer_too) {
  world.add({.request = reader, .works_for = 1h});
  world.add({.arrives = 5s, .faults = {.dies_at = 10s}});
  for (const Duration arrives : {20s, 35s}) world.add({.arrives = arrives, .request = reader, .timeout = 0s});
  finish();
  BOOST_TEST((fate(2).end == ClientFate::End::busy && fate(3).end == ClientFate::End::finished));
}

BOOST_AUTO_TEST_CASE(a_live_writer_keeps_later_readers_out_and_writes_only_while_one_is_behind_it) {
  const auto writes_with_reader_from = [](Duration arrives) {
    LockWorld scene(1, {}, /*calm=*/true);
    scene.add({.request = reader, .term = {.expires = 1h}, .works_for = 10min});
    scene.add({.arrives = 5s, .distance = link_of(300ms)});
    scene.add({.arrives = arrives, .request = reader});
    scene.run();
    expect_no_violation(scene);
    BOOST_TEST(
        (scene.fates()[1].granted_at > 10min && scene.fates()[2].granted_at > scene.fates()[1].granted_at));
    return scene.store().writes();
  };
  BOOST_TEST(writes_with_reader_from(11min) < 15);
  BOOST_TEST(writes_with_reader_from(10s) < 15 + 600 / 6);
}

BOOST_AUTO_TEST_CASE(a_waiter_that_stalls_for_a_minute_is_still_ahead_of_those_who_came_later) {
  world.add({.request = reader, .works_for = 5min});
  world.add({.arrives = 5s, .faults = {.frozen_from = 20s, .frozen_until = 80s}});
  world.add({.arrives = 10s, .request = reader});
  world.add({.arrives = 60s});
  finish();
  BOOST_TEST((fate(2).granted_at > 20s && fate(2).granted_at < 40s));
  BOOST_TEST((fate(1).granted_at > 5min && fate(3).granted_at > fate(1).granted_at));
}

BOOST_AUTO_TEST_CASE(a_writer_that_stalls_for_a_few_seconds_is_not_passed) {
  for (Duration from = 20s; from < 28s; from += 1s) {
    LockWorld scene(1, {}, /*calm=*/true);
    scene.add({.request = reader, .works_for = 1min});
    scene.add({.arrives = 5s, .faults = {.frozen_from = from, .frozen_until = from + 4s}});
    scene.add({.arrives = 10s, .request = reader});
    scene.run();
    expect_no_violation(scene);
    BOOST_TEST((scene.fates()[2].granted_at > 1min));
  }
}

/// Callers know its limit beforehand, as they know Google's.
StoreBehaviour store_with_a_known_write_limit() {
  StoreBehaviour limited = write_limited_store;
  limited.pace.between_writes = limited.between_writes;
  return limited;
}

// Each waiter's first write comes too soon after the release that gave it its turn.
BOOST_AUTO_TEST_CASE(waiters_that_look_often_keep_their_order_at_one_write_a_second) {
  constexpr int waiters = 8;
  for (const auto seed : seeds(50)) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    LockWorld scene(seed, store_with_a_known_write_limit(), /*calm=*/true);
    scene.add({.works_for = 30s});
    for (int place = 1; place <= waiters; ++place)
      scene.add({.arrives = 5s + place * 2s, .request = {.longest_poll = 50ms}, .works_for = 100ms});
    scene.run();
    expect_no_violation(scene);
    expect_all_to_finish(scene);
    // A hand-off is a release and a grant, and each of the two may have to wait for a second.
    for (int place = 2; place <= waiters; ++place) {
      const Duration hand_off =
          scene.fates()[place].granted_at.value() - scene.fates()[place - 1].granted_at.value();
      BOOST_TEST((hand_off > 0s && hand_off < 2500ms), to_milliseconds(hand_off) << " ms");
    }
  }
}

// The second caller cannot write its release until 1 s after its grant. The third then has 4 s to take its
// turn, so it must keep its place although it stalls for 3.5 s of them.
BOOST_AUTO_TEST_CASE(a_turn_counts_from_the_release_and_not_from_its_wait_to_write) {
  const LockRequest eager{.longest_poll = 50ms};
  const auto play = [&](const ProcessFaults& of_the_third) {
    LockWorld scene(1, store_with_a_known_write_limit(), /*calm=*/true);
    scene.add({.works_for = 30s});
    scene.add({.arrives = 5s, .request = eager, .works_for = 10ms});
    scene.add({.arrives = 10s, .request = eager, .faults = of_the_third});
    scene.add({.arrives = 15s, .request = eager});
    scene.run();
    expect_no_violation(scene);
    return scene.fates();
  };
  const Duration second_granted_at = play({})[1].granted_at.value();
  const auto fates = play({.frozen_from = 20s, .frozen_until = second_granted_at + 1s + 3500ms});
  BOOST_TEST((fates[2].granted_at.value() < fates[3].granted_at.value()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
