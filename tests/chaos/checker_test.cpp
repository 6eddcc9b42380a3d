// A checker that cannot fail proves nothing.
#include <boost/test/unit_test.hpp>

#include "base/text.h"
#include "chaos/contest.h"
#include "support/folder_store.h"
#include "support/text.h"

namespace holdfast::testing {

struct TwoHoldsInTurn {
  std::string verdict() const { return join(broken_promises(history), "\n"); }

  History history{.lease = 4s,
                  .holds = {{.caller = 1, .fence = 7, .granted = 10s, .first = 11s, .last = 20s},
                            {.caller = 2, .fence = 8, .granted = 20s, .first = 21s, .last = 30s}},
                  .counts = {{0, {1, 2}}}};
  SeenHold& first = history.holds[0];
  SeenHold& second = history.holds[1];
};

BOOST_FIXTURE_TEST_SUITE(checker, TwoHoldsInTurn)

BOOST_AUTO_TEST_CASE(an_overlap_is_found_unless_both_share_or_their_slots_differ) {
  BOOST_TEST(verdict() == "");
  first.last = 22s;
  first.shared = true;
  BOOST_TEST(verdict() == "Caller 2 started 1000 ms before caller 1 had stopped.");
  second.shared = true;
  BOOST_TEST(verdict() == "");
  first.shared = second.shared = false;
  second.slot = 1;
  BOOST_TEST(verdict() == "Caller 2 got slot 1 of 1.");
  history.slots = 2;
  BOOST_TEST(verdict() == "");
}

BOOST_AUTO_TEST_CASE(a_lapse_excuses_only_its_own_hold_and_only_for_a_lease) {
  first.last = 22s;
  first.lapses = {{5s, 6s}};
  BOOST_TEST(mentions(verdict(), "before caller 1 had stopped"));
  first.lapses = {{18s, 19s}};
  BOOST_TEST(verdict() == "");
  first.lapses = {{21500ms, 21600ms}, {15s, 22s}};
  BOOST_TEST(verdict() == "");
  first.lapses = {{18s, 19s}};
  first.last = 24s;
  BOOST_TEST(mentions(verdict(), "not stopped within a lease"));
}

BOOST_AUTO_TEST_CASE(borrowers_of_one_key_may_overlap_each_other_but_not_the_next_holder) {
  first.last = 22s;
  first.borrowed_key = "one";
  BOOST_TEST(mentions(verdict(), "before caller 1 had stopped"));
  second.borrowed_key = "another";
  BOOST_TEST(mentions(verdict(), "before caller 1 had stopped"));
  second.borrowed_key = "one";
  second.fence = first.fence;
  BOOST_TEST(verdict() == "");
  history.holds.push_back({.caller = 3, .fence = 8, .granted = 28s, .first = 29s, .last = 31s});
  BOOST_TEST(verdict() == "Caller 3 started 1000 ms before caller 2 had stopped.");
}

BOOST_AUTO_TEST_CASE(a_fence_that_falls_or_repeats_is_found) {
  second.fence = 6;
  BOOST_TEST(mentions(verdict(), "fence fell"));
  second.fence = 7;
  BOOST_TEST(mentions(verdict(), "same fence"));
}

BOOST_AUTO_TEST_CASE(a_lost_update_is_found) {
  history.counts[0] = {1, 2, 2, 3};
  BOOST_TEST(verdict() == "The counter of slot 0 was 2 after 3 updates.");
}

BOOST_AUTO_TEST_CASE(real_callers_that_do_not_exclude_each_other_are_caught) {
  const FolderStore store;
  int folders = 0;
  const auto a_folder_each = [&](const auto&...) { return store.url + "/" + std::to_string(++folders); };
  Contest contest({.protocol = "queue", .url = a_folder_each}, 0, 1);
  contest.fill_seats();
  for (const Seat& seat : contest.seats())
    BOOST_TEST_REQUIRE(eventually([&] { return seat.caller->work().is_in_full_swing(); }));
  BOOST_TEST_REQUIRE(eventually([&] { return contest.advance(); }));
  BOOST_TEST(mentions(join(contest.findings(), "\n"), "had stopped"));
}

/// Runs work with no Holdfast to stop it, has `end` end its command, and judges it against a hold that
/// follows.
std::string verdict_on_unguarded(const WorkPlan& plan, const std::function<void(const TracedWork&)>& end) {
  const TracedWork work(plan);
  Process command(work.command(), {.env = {{"HOLDFAST_KEY", "deploy.1"}, {"HOLDFAST_SLOT", "0"}}});
  BOOST_TEST_REQUIRE(eventually([&] { return work.is_in_full_swing(); }));
  end(work);
  command.wait();
  const SeenTime next = seen_now();
  BOOST_TEST_REQUIRE(
      eventually([&] { return !work.has_live_process() || work.hold(1).value().last > next; }));
  const History history{.holds = {work.hold(1).value(), {.caller = 2, .first = next, .last = next}}};
  return join(broken_promises(history), "\n");
}

BOOST_AUTO_TEST_CASE(descendants_that_outlive_their_command_are_caught) {
  const auto kill_command = [](const TracedWork& work) { kill_alone(work.command_process()); };
  BOOST_TEST(mentions(verdict_on_unguarded({}, kill_command), "before caller 1 had stopped"));
  BOOST_TEST(mentions(verdict_on_unguarded({.leaves_descendants = true}, &TracedWork::finish),
                      "before caller 1 had stopped"));
  BOOST_TEST(verdict_on_unguarded({}, &TracedWork::finish) == "");
}

BOOST_AUTO_TEST_CASE(a_daemon_that_is_spared_after_a_clean_end_does_not_count) {
  const FolderStore store;
  ChaosCaller caller(store.client, {.arguments = {"deploy"}, .work = {.leaves_descendants = true}});
  BOOST_TEST_REQUIRE(eventually([&] { return caller.work().is_in_full_swing(); }));
  caller.work().finish();
  BOOST_TEST(caller.wait().exited(0));
  const SeenTime released = seen_now();
  BOOST_TEST_REQUIRE(eventually([&] { return caller.advance(); }));
  BOOST_TEST(caller.hold().value().last.count() < released.count());
}

BOOST_AUTO_TEST_CASE(a_frozen_holder_that_wakes_to_write_is_refused_by_its_fence) {
  const FolderStore store;
  const FencedCounter counter;
  const CallerPlan plan{.arguments = {"deploy"}, .work = {.counter_port = counter.port()}};
  ChaosCaller frozen(store.client, plan);
  BOOST_TEST_REQUIRE(eventually([&] { return frozen.work().is_in_full_swing(); }));
  frozen.freeze();
  ChaosCaller next(store.client, plan);
  next.work().finish();
  BOOST_TEST(next.wait().exited(0));
  frozen.thaw_command();
  BOOST_TEST(eventually([&] { return counter.refusals() == 1; }));
  frozen.thaw_the_rest();
  frozen.wait();
  BOOST_TEST(counter.counts().at(0).size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
