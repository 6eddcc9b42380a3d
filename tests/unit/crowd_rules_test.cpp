#include "lock/queue/crowds.h"

#include <boost/test/unit_test.hpp>

#include "lock/queue/endings.h"
#include "lock/queue/rules.h"
#include "unit/queue_line.h"

namespace holdfast::testing {

/// A line of jobs that ask for a shared lock unless told otherwise. Its time starts at the start of a period.
struct SharedRecord : Line {
  bool gets(const std::string& id, Duration time, bool shared = true, bool will_renew = true) {
    return is_granted({.id = id,
                       .request = {.shared = shared},
                       .ttl = 60s,
                       .arrival = arrival_time(record, at(time)),
                       .will_renew = will_renew},
                      time);
  }

  void write(Duration time, int times = 1) {
    for (; times > 0; --times) count_write(record, at(time).earliest);
  }
};

BOOST_FIXTURE_TEST_SUITE(crowd_rules, SharedRecord)

BOOST_AUTO_TEST_CASE(the_lease_grows_with_those_who_renew) {
  BOOST_TEST(gets("a", 0s));
  BOOST_TEST(gets("fixed end", 0s, true, /*will_renew=*/false));
  BOOST_TEST(lease_for_crowd(record, 1s).count() == 0);
  BOOST_TEST(gets("b", 0s));
  BOOST_TEST(to_milliseconds(lease_for_crowd(record, 1s)) == 30'000);
  record.holders[1].borrowers.assign(198, {"borrower", start + 60s});
  BOOST_TEST(to_milliseconds(lease_for_crowd(record, 150ms)) == 153'000);
}

BOOST_AUTO_TEST_CASE(a_holder_is_late_from_just_after_its_renewal_was_due_until_its_end) {
  BOOST_TEST(gets("a", 0s));
  const auto is_late = [&](Duration time) {
    write(time);
    return has_late_holder(record, at(time));
  };
  BOOST_TEST(!is_late(21s));
  BOOST_TEST(is_late(22s));
  BOOST_TEST(is_late(60s));
  BOOST_TEST(!is_late(61s));
}

BOOST_AUTO_TEST_CASE(nobody_gives_way_on_a_record_that_stands_still) {
  BOOST_TEST(gets("a", 0s));
  write(28s);
  BOOST_TEST(has_late_holder(record, at(29s)));
  BOOST_TEST(!has_late_holder(record, at(30s)));
}

BOOST_AUTO_TEST_CASE(a_hold_with_a_fixed_end_is_never_late) {
  BOOST_TEST(gets("a", 0s, true, /*will_renew=*/false));
  write(40s);
  BOOST_TEST(!has_late_holder(record, at(40s)));
  record.holders.front().borrowers.push_back({"borrower", start + 60s, start + 30s});
  BOOST_TEST(has_late_holder(record, at(40s)));
}

BOOST_AUTO_TEST_CASE(a_waiter_is_late_until_it_may_be_taken_for_dead) {
  BOOST_TEST(gets("a", 0s, /*shared=*/false));
  BOOST_TEST(!gets("b", 0s));
  remove_entry(record, "a", at(10s));
  const auto is_late = [&](Duration time) {
    write(time);
    return has_late_waiter(record, at(time));
  };
  BOOST_TEST(!is_late(11s));
  BOOST_TEST(is_late(12s));
  BOOST_TEST(is_late(15s));
  BOOST_TEST(!is_late(16s));
}

BOOST_AUTO_TEST_CASE(only_a_busy_record_has_a_quiet_second) {
  write(5s, 24);
  BOOST_TEST(!is_quiet_second(record, at(9s)));
  write(8s);
  BOOST_TEST(!is_quiet_second(record, at(8'999ms)));
  BOOST_TEST(is_quiet_second(record, at(9s)));
  BOOST_TEST(!is_quiet_second(record, at(10s)));
  BOOST_TEST(!is_quiet_second(record, at(19s)));
  write(10s);
  BOOST_TEST(record.recent_writes == 1U);
}

BOOST_AUTO_TEST_CASE(a_far_caller_wakes_no_later_than_the_quiet_second_starts) {
  write(4s, 40);
  BOOST_TEST(outpaces(record, at(4s), 250ms));
  BOOST_TEST(!outpaces(record, at(4s), 50ms));
  BOOST_TEST(to_milliseconds(time_until_quiet_second(at(4'900ms))) == 4000);
  BOOST_TEST(time_until_quiet_second(at(8'100ms)).count() > 0);
  BOOST_TEST(time_until_quiet_second(at(9'100ms)).count() == 0);
}

BOOST_AUTO_TEST_CASE(waiters_that_are_all_due_are_not_skipped_while_the_record_is_being_written) {
  BOOST_TEST(gets("a", 0s, /*shared=*/false));
  for (int reader = 0; reader < 20; ++reader) BOOST_TEST(!gets(std::to_string(reader), 0s));
  BOOST_TEST(!gets("writer", 0s, /*shared=*/false));
  remove_entry(record, "a", at(1s));
  write(20s);
  BOOST_TEST(!gets("writer", 29s, /*shared=*/false));
  BOOST_TEST(gets("writer", 30s, /*shared=*/false));
}

BOOST_AUTO_TEST_CASE(only_a_waiter_can_empty_the_queue) {
  BOOST_TEST(gets("a", 0s, /*shared=*/false));
  BOOST_TEST(!gets("b", 0s));
  BOOST_TEST(!gets("c", 0s));
  leave_with_all_waiters(record, "stranger", at(1s));
  BOOST_TEST(record.waiters.size() == 2U);
  leave_with_all_waiters(record, "c", at(1s));
  BOOST_TEST((record.waiters.empty() && record.holders.size() == 1));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
