// Priorities, sequences, owners, re-runs and freezes, among crashes and lost replies.
#include <boost/test/unit_test.hpp>

#include <map>

#include "simulation/crowd_scene.h"
#include "simulation/play.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(deploys)

using End = ClientFate::End;

BOOST_AUTO_TEST_CASE(no_seed_breaks_a_promise) {
  std::map<End, int> ends;
  int reentries = 0;
  int takeovers = 0;
  expect_no_seed_breaks_a_promise(draw_deploy_scenario, 2000, [&](const Findings& findings) {
    for (const ClientFate& fate : findings.fates) {
      ++ends[fate.end];
      reentries += fate.has_reentered ? 1 : 0;
      takeovers += fate.has_taken_over ? 1 : 0;
    }
  });
  // A simulation in which no rule is ever met would prove nothing.
  if (seeds(2000).size() >= 1000) BOOST_TEST((ends.size() == 8U && reentries > 0 && takeovers > 0));
  BOOST_TEST_MESSAGE(ends[End::frozen] << " frozen, " << ends[End::superseded] << " superseded, "
                                       << ends[End::crashed] << " crashed, " << reentries << " reentries, "
                                       << takeovers << " takeovers");
}

BOOST_AUTO_TEST_CASE(a_grant_under_a_freeze_is_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "freeze", [](Record& record) { record.freeze.reset(); }));
}

BOOST_AUTO_TEST_CASE(a_lower_sequence_after_a_higher_one_is_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "sequence", [](Record& record) { record.groups.clear(); }));
}

BOOST_AUTO_TEST_CASE(a_deploy_that_is_dropped_for_a_run_that_only_waits_is_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "newest", [](Record& record) {
    for (const Waiter& waiter : record.waiters) {
      if (waiter.sequence) record.groups = {{*waiter.sequence, {}, waiter.since}};
    }
  }));
}

BOOST_AUTO_TEST_CASE(each_kind_of_wrong_order_is_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "order: a lower priority", [](Record& record) {
    for (Waiter& waiter : record.waiters) waiter.priority = 0;
  }));
  BOOST_TEST(is_caught(draw_deploy_scenario, "order: a lower sequence", [](Record& record) {
    for (Waiter& waiter : record.waiters) waiter.sequence.reset();
  }));
  BOOST_TEST(is_caught(draw_deploy_scenario, "order: a newcomer passed", [](Record& record) {
    for (Waiter& waiter : record.waiters) waiter.sequence = {"group", 0};
  }));
}

BOOST_AUTO_TEST_CASE(two_holders_in_one_slot_are_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "slots", [](Record& record) {
    for (Holder& holder : record.holders) holder.slots = {"0"};
  }));
}

BOOST_AUTO_TEST_CASE(a_reservation_that_is_missed_or_stolen_is_caught) {
  BOOST_TEST(is_caught(draw_deploy_scenario, "owner", [](Record& record) {
    for (Holder& holder : record.holders) holder.owner.clear();
  }));
  BOOST_TEST(is_caught(draw_deploy_scenario, "takeover", [](Record& record) {
    for (Holder& holder : record.holders) holder.attempt = {"leg 0", 1};
  }));
}

BOOST_FIXTURE_TEST_CASE(waiters_keep_their_places_through_a_freeze_of_hours, CalmWorld) {
  world.freeze({.expires = 3h});
  for (int client = 0; client < 3; ++client) world.add({.arrives = 1s + client * 1min, .works_for = 10s});
  world.add({.arrives = 1h, .timeout = 1h});
  finish();
  BOOST_TEST((fate(0).granted_at >= 3h && fate(0).granted_at < 3h + 4s));
  BOOST_TEST((fate(0).granted_at < fate(1).granted_at && fate(1).granted_at < fate(2).granted_at));
  BOOST_TEST((fate(3).end == End::frozen && fate(3).ended_at < 1h + 1s));
}

BOOST_FIXTURE_TEST_CASE(a_frozen_name_does_not_keep_others_from_the_rest_of_its_callers_names, CalmWorld) {
  world.freeze({.name = "b", .lifted_after = 1h});
  world.add({.arrives = 1s, .names = {"a", "b"}});
  world.add({.arrives = 5s, .timeout = 0s});
  finish();
  BOOST_TEST((fate(1).end == End::finished));
  BOOST_TEST((fate(0).granted_at > 1h));
}

BOOST_FIXTURE_TEST_CASE(a_name_that_is_frozen_while_the_next_is_awaited_is_given_back, CalmWorld) {
  world.add({.names = {"b"}, .works_for = 30s});
  world.add({.arrives = 1s, .names = {"a", "b"}});
  world.freeze({.at = 10s, .lifted_after = 1h});
  world.add({.arrives = 1min, .names = {"b"}, .timeout = 0s});
  finish();
  BOOST_TEST((fate(2).end == End::finished));
  BOOST_TEST((fate(1).granted_at > 1h));
}

BOOST_FIXTURE_TEST_CASE(a_hold_ends_at_its_until_however_long_the_wait_was, CalmWorld) {
  const WallTime start = as_wall_time(simulated_epoch);
  world.add({.works_for = 10min});
  world.add({.arrives = 1s, .term = {.lease = 60s, .until = start + 20min}, .works_for = 1h});
  world.add({.arrives = 2s, .term = {.until = start + 15min}});
  finish();
  BOOST_TEST((fate(1).ended_at > 19min + 45s && fate(1).ended_at <= 20min));
  BOOST_TEST((fate(2).end == End::busy && fate(2).ended_at > 14min + 58s && fate(2).ended_at < 15min + 1s));
}

BOOST_FIXTURE_TEST_CASE(a_job_keeps_its_lock_past_until_and_then_only_a_quarter_of_an_hour_ahead, CalmWorld) {
  const Term term{.until = as_wall_time(simulated_epoch) + 2h, .is_kept_past_until = true};
  world.add({.term = term, .works_for = 5h, .faults = {.dies_at = 3h}});
  world.add({.arrives = 1s});
  finish();
  BOOST_TEST((fate(1).granted_at > 3h && fate(1).granted_at < 3h + 15min + 3s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
