#include <boost/test/unit_test.hpp>

#include "lock/queue/ended_holds.h"
#include "lock/queue/endings.h"
#include "lock/queue/rules.h"

namespace holdfast::testing {

/// A record, and a store's clock that the test moves.
struct RecordInTime {
  [[nodiscard]] Moment now() const { return {time, time, time}; }

  /// False if the caller has to wait.
  bool reserve(const std::string& id, Duration expires, LockRequest request = {}) {
    request.watched = false;
    auto decision = decide(record, {id, request, false, expires, time, 0s}, now());
    auto* grant = std::get_if<decision::Grant>(&decision);
    if (grant != nullptr) record = std::move(grant->record);
    return grant != nullptr;
  }

  void borrow(const std::string& id, const std::string& borrower, Duration lease) {
    find_entry(record.holders, id)->borrowers.push_back({borrower, time + lease});
  }

  ReleaseOutcome release(const std::string& id, std::vector<std::string> own = {}) {
    return release_by_key(record, id, {.by = "ana", .is_release = true, .spared = std::move(own)}, false,
                          now())
        .outcome;
  }

  StoreTime time{1'800'000'000s};
  Record record = new_record("deploy", now());
};

BOOST_FIXTURE_TEST_SUITE(queue_endings, RecordInTime)

BOOST_AUTO_TEST_CASE(a_released_hold_stays_until_its_last_borrower_has_left) {
  reserve("first", 1h);
  borrow("first", "a", 60s);
  borrow("first", "b", 60s);
  BOOST_TEST((release("first") == ReleaseOutcome::in_use));
  hand_back(record, "first", "a", std::nullopt, now());
  BOOST_TEST(!reserve("second", 1h));
  hand_back(record, "first", "b", std::nullopt, now());
  BOOST_TEST(reserve("second", 1h));
}

BOOST_AUTO_TEST_CASE(a_dead_borrower_delays_an_eviction_only_until_its_own_end) {
  reserve("first", 1h);
  borrow("first", "dead", 60s);
  evict(record, {"first"}, {"bo"}, false, now());
  time += 59s;
  BOOST_TEST(!reserve("second", 1h));
  time += 1s;
  BOOST_TEST(reserve("second", 1h));
  BOOST_TEST((release("first") == ReleaseOutcome::overtaken));
}

BOOST_AUTO_TEST_CASE(a_dead_borrower_does_not_end_a_hold_that_nobody_has_told_to_stop) {
  reserve("first", 1h);
  borrow("first", "dead", 60s);
  time += 10min;
  BOOST_TEST(!reserve("second", 1h));
  BOOST_TEST((release("first") == ReleaseOutcome::released));
}

BOOST_AUTO_TEST_CASE(a_release_spares_only_the_borrowers_that_it_comes_from) {
  reserve("first", 1h);
  borrow("first", "own", 60s);
  borrow("first", "other", 60s);
  BOOST_TEST((release("first", {"own", "unrelated"}) == ReleaseOutcome::in_use));
  BOOST_TEST(eviction_of(record, "first").value().spared == std::vector<std::string>{"own"});
  BOOST_TEST(ids_of(record.holders.at(0).borrowers) == std::vector<std::string>{"other"});
}

BOOST_AUTO_TEST_CASE(an_owner_that_leaves_does_not_free_the_lock_under_a_borrower) {
  reserve("first", 1h);
  record.holders.at(0).watched = true;
  borrow("first", "a", 60s);
  leave(record, "first", now());
  BOOST_TEST(!reserve("second", 1h));
  BOOST_TEST(record.holders.at(0).eviction.has_value());
}

BOOST_AUTO_TEST_CASE(only_a_grant_that_the_hold_would_have_excluded_overtakes_it) {
  const LockRequest two_slots{.slots = {2}};
  reserve("in slot 0", 10s, two_slots);
  reserve("in slot 1", 10s, two_slots);
  time += 10s;
  reserve("next", 10s, two_slots);
  BOOST_TEST((release("in slot 0") == ReleaseOutcome::overtaken));
  BOOST_TEST((release("in slot 1") == ReleaseOutcome::lapsed));
}

BOOST_AUTO_TEST_CASE(a_reader_is_overtaken_by_a_writer_and_not_by_another_reader) {
  reserve("early", 10s, {.shared = true});
  reserve("late", 10s, {.shared = true});
  time += 10s;
  reserve("reader", 10s, {.shared = true});
  BOOST_TEST((release("early") == ReleaseOutcome::lapsed));
  time += 10s;
  reserve("writer", 10s);
  BOOST_TEST((release("late") == ReleaseOutcome::overtaken));
}

BOOST_AUTO_TEST_CASE(only_the_latest_twenty_holds_that_ran_out_are_remembered) {
  for (int hold = 0; hold <= 21; ++hold, time += 1s) BOOST_TEST_REQUIRE(reserve(std::to_string(hold), 1s));
  time -= 1s;
  BOOST_TEST(record.ended.size() == 20U);
  BOOST_TEST((release("0") == ReleaseOutcome::not_held));
  BOOST_TEST((release("1") == ReleaseOutcome::overtaken));
  BOOST_TEST((release("1") == ReleaseOutcome::not_held));
}

BOOST_AUTO_TEST_CASE(a_grant_with_other_slots_overtakes_whatever_slot_a_hold_had) {
  reserve("in slot 0", 10s, {.slots = {2}});
  reserve("in slot 1", 10s, {.slots = {2}});
  time += 10s;
  reserve("alone", 10s);
  BOOST_TEST((release("in slot 1") == ReleaseOutcome::overtaken));
}

/// `earlier` has the hold "own", which has a minute left and which its owner watches.
struct WatchedHold : RecordInTime {
  WatchedHold() {
    reserve("own", 60s, {.shared = true});
    record.holders.at(0).watched = true;
    earlier = record;
  }

  void evict_others(const std::string& stem, int count) {
    for (int other = 0; other < count; ++other) {
      const std::string id = stem + std::to_string(other);
      BOOST_TEST_REQUIRE(reserve(id, 60s, {.shared = true}));
      evict(record, {id}, {"bo"}, true, now());
    }
  }

  [[nodiscard]] bool has_left() const { return removed_by_owner("own", earlier, record, now()); }

  Record earlier;
};

BOOST_FIXTURE_TEST_CASE(an_owner_is_taken_to_have_left_whoever_came_and_went_since, WatchedHold) {
  evict_others("before ", 20);
  earlier = record;
  leave(record, "own", now());
  evict_others("after ", 19);
  BOOST_TEST_REQUIRE(reserve("next", 60s));
  BOOST_TEST(has_left());
}

BOOST_FIXTURE_TEST_CASE(a_hold_that_may_have_run_out_is_not_taken_to_have_left, WatchedHold) {
  time += 60s;
  BOOST_TEST_REQUIRE(reserve("next", 60s));
  BOOST_TEST(!has_left());
}

BOOST_FIXTURE_TEST_CASE(an_evicted_hold_is_not_taken_to_have_left_even_once_that_is_forgotten, WatchedHold) {
  evict(record, {"own"}, {"bo"}, true, now());
  BOOST_TEST(!has_left());
  evict_others("after ", 20);
  BOOST_TEST_REQUIRE(!eviction_of(record, "own").has_value());
  BOOST_TEST(!has_left());
}

BOOST_FIXTURE_TEST_CASE(a_hold_whose_record_was_replaced_is_not_taken_to_have_left, WatchedHold) {
  record = new_record("deploy", now());
  BOOST_TEST(!has_left(), "restored from before the grant");
  BOOST_TEST_REQUIRE(reserve("next", 60s));
  record.first_write_id = "another";
  BOOST_TEST(!has_left(), "made anew");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
