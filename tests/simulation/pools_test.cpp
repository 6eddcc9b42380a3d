// Stored pools, counts and removed callers, among crashes and lost replies.
#include <map>
#include <utility>

#include "simulation/crowd_scene.h"
#include "simulation/play.h"
#include "support/seeds.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(pools)

using End = ClientFate::End;

BOOST_AUTO_TEST_CASE(no_seed_breaks_a_promise) {
  std::map<End, int> ends;
  int several = 0;
  expect_no_seed_breaks_a_promise(draw_pool_scenario, 1000, [&](const Findings& findings) {
    for (const ClientFate& fate : findings.fates) {
      ++ends[fate.end];
      several += fate.slot.find(',') != std::string::npos ? 1 : 0;
    }
  });
  // A simulation in which no rule is ever met would prove nothing.
  if (seeds(1000).size() >= 1000)
    BOOST_TEST((ends[End::refused] > 0 && ends[End::removed] > 0 && ends[End::crashed] > 0 && several > 0));
  BOOST_TEST_MESSAGE(several << " took several, " << ends[End::refused] << " refused, " << ends[End::removed]
                             << " removed, " << ends[End::crashed] << " crashed");
}

BOOST_AUTO_TEST_CASE(an_entry_with_two_holders_is_caught) {
  BOOST_TEST(is_caught(draw_pool_scenario, "exclusion", [](Record& record) {
    for (Holder& holder : record.holders) holder.slots.resize(1);
  }));
}

BOOST_AUTO_TEST_CASE(a_removed_entry_that_is_granted_is_caught) {
  BOOST_TEST(is_caught(draw_pool_scenario, "entry: a removed entry", [](Record& record) {
    for (const RemovedEntry& removed : std::exchange(record.removed_entries, {}))
      record.slots.pool.push_back(removed.entry);
    if (record.slots.is_stored) record.slots.count = record.slots.pool.size();
  }));
}

BOOST_AUTO_TEST_CASE(a_large_count_that_is_passed_is_caught) {
  BOOST_TEST(is_caught(draw_pool_scenario, "count: a grant took",
                       [](Record& record) { std::ranges::stable_sort(record.waiters, {}, &Waiter::count); }));
}

BOOST_AUTO_TEST_CASE(a_removed_caller_that_is_granted_is_caught) {
  BOOST_TEST(
      is_caught(draw_pool_scenario, "removal", [](Record& record) { record.removed_callers.clear(); }));
}

BOOST_AUTO_TEST_CASE(a_hold_that_history_misses_is_caught) {
  BOOST_TEST(is_caught(draw_pool_scenario, "history", [](Record& record) {
    for (Holder& holder : record.holders) holder.fence = 0;
  }));
}

BOOST_FIXTURE_TEST_CASE(a_caller_of_the_whole_pool_gets_it_although_small_ones_never_stop_coming, CalmWorld) {
  world.store_pool("a", {"red", "green", "blue"});
  for (int stream = 0; stream < 6; ++stream)
    world.add({.arrives = stream * 3s, .works_for = 10s, .comes_again_until = 1h});
  world.add({.arrives = 1min, .request = {.count = 3}});
  finish();
  BOOST_TEST((fate(6).granted_at > 1min && fate(6).granted_at < 1min + 30s));
  BOOST_TEST(split(fate(6).slot, ',').size() == 3U);
}

BOOST_FIXTURE_TEST_CASE(an_entry_that_is_removed_while_its_caller_waits_for_another_name_is_given_back,
                        CalmWorld) {
  world.store_pool("a", {"red", "blue"});
  world.change_pool("a", {{10s, PoolChange::remove, {"red"}}});
  world.add({.names = {"b"}, .works_for = 30s});
  world.add({.arrives = 1s, .names = {"a", "b"}});
  finish();
  BOOST_TEST(fate(1).slot == "blue");
}

BOOST_FIXTURE_TEST_CASE(a_caller_that_is_removed_from_one_name_leaves_all, CalmWorld) {
  world.add({.names = {"b"}, .works_for = 10min});
  world.add({.arrives = 1s, .names = {"a", "b"}});
  world.unlock_last("a", 10s);
  world.add({.arrives = 20s});
  finish();
  BOOST_TEST((fate(1).end == End::removed && fate(1).ended_at < 40s));
  BOOST_TEST((fate(2).granted_at > 20s && fate(2).granted_at < 45s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
