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
  for (const Seat& seat : contest.seats()) BOOST_TEST_REQUIRE(seat.caller->prints("\n"));
  BOOST_TEST_REQUIRE(eventually([&] { return contest.advance(); }));
  BOOST_TEST(mentions(join(contest.findings(), "\n"), "had stopped"));
}

BOOST_AUTO_TEST_CASE(a_frozen_holder_that_wakes_to_write_is_refused_by_its_fence) {
  const FolderStore store;
  const FencedCounter counter;
  const CallerPlan plan{.arguments = {"deploy"}, .counter_port = counter.port()};
  ChaosCaller frozen(store.client, plan);
  BOOST_TEST_REQUIRE(eventually([&] { return occurrences(frozen.out(), "\n") > 2; }));
  frozen.freeze();
  ChaosCaller next(store.client, plan);
  next.close_input();
  BOOST_TEST(next.wait().exited(0));
  frozen.thaw_command();
  BOOST_TEST(eventually([&] { return counter.refusals() == 1; }));
  frozen.thaw_the_rest();
  frozen.wait();
  BOOST_TEST(counter.counts().at(0).size() == 1U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
