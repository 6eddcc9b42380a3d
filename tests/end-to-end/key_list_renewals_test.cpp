// Several processes may renew one S3 classic hold at once, and each deletes keys without a condition.
#include <boost/test/unit_test.hpp>

#include <set>

#include "end-to-end/interleaving.h"
#include "end-to-end/key_list_bucket.h"
#include "stores/s3/classic_keys.h"
#include "stores/schemes.h"
#include "support/kept_log.h"
#include "support/needs.h"
#include "support/seeds.h"

namespace holdfast::testing {

struct SameEveryTime : Random {
  explicit SameEveryTime(std::uint64_t number) : number(number) {}
  std::uint64_t next() override { return number; }

  std::uint64_t number;
};

/// What one process asks for, and the serial number that it draws for its key.
struct Renewer {
  Renewal renewal;
  std::uint64_t serial;
};

Renewer moving_the_end(Duration ttl, std::uint64_t serial) {
  return {{.ttl = ttl, .may_shorten = true}, serial};
}

struct KeyListReservation : KeyListBucket {
  /// Leaves in `outcome` what `work` returns, or the error's text.
  Interleaving::Caller with_the_key(std::uint64_t serial, std::string& outcome,
                                    const std::function<std::string(Lock&, Deadline)>& work) const {
    return [=, this, &outcome](const std::string& url) {
      KeptLog log;
      SameEveryTime random(serial);
      const Runtime runtime{log.runtime.clock, random, log, log.runtime.tasks};
      try {
        const StoreParts parts =
            open_store_parts(bucket.store_url_via(url) + "&protocol=classic", {}, runtime);
        outcome = work(*parts.classic->lock_of(key), runtime.clock.now() + patience);
      } catch (const Error& error) {
        outcome = error.what();
      }
    };
  }

  Interleaving::Caller renewing(const Renewer& renewer, std::string& outcome) const {
    return with_the_key(renewer.serial, outcome, [renewer](Lock& lock, Deadline deadline) {
      return std::holds_alternative<Held>(lock.renew(renewer.renewal, deadline)) ? "held" : "lost";
    });
  }

  void reserve_for_three_hours() {
    for (const auto& left : keys()) bucket.remove(left);
    key = parse_keys(classic.acquire({"--expires=3h", "deploy"})).at(0);
  }

  /// Zero if the lock is free.
  std::int64_t minutes_left() const {
    const nlohmann::json holders = classic.status("deploy").at("holders");
    if (holders.empty()) return 0;
    const std::chrono::seconds left(holders.at(0).at("left_seconds").get<std::int64_t>());
    return std::chrono::round<std::chrono::minutes>(left).count();
  }

  /// In every order, each renewal succeeds, and the hold is left with one of these ends.
  void check_together(const std::vector<Renewer>& renewers, const std::set<std::int64_t>& minutes) {
    for (const auto seed : seeds(25)) {
      reserve_for_three_hours();
      Words outcomes(renewers.size());
      std::vector<Interleaving::Caller> callers;
      for (size_t index = 0; index < renewers.size(); ++index)
        callers.push_back(renewing(renewers[index], outcomes[index]));
      Interleaving::run(bucket.endpoint(), callers, seed);
      const auto left = minutes_left();
      BOOST_TEST(minutes.contains(left), "seed " << seed << " left " << left << " minutes");
      for (const auto& outcome : outcomes) BOOST_TEST(outcome == "held", "seed " << seed << ": " << outcome);
    }
  }

  Key key;
};

BOOST_FIXTURE_TEST_SUITE(key_list_renewals, KeyListReservation, *needs("minio"))

BOOST_AUTO_TEST_CASE(two_that_shorten_a_hold_leave_it_standing) {
  check_together({moving_the_end(1h, 100), moving_the_end(1h, 200)}, {60});
}

BOOST_AUTO_TEST_CASE(two_that_shorten_a_hold_with_the_same_serial_number_leave_it_standing) {
  check_together({moving_the_end(1h, 100), moving_the_end(1h, 100)}, {60});
}

BOOST_AUTO_TEST_CASE(three_that_ask_for_different_ends_leave_one_of_those_ends) {
  check_together({moving_the_end(1h, 100), moving_the_end(2h, 200), moving_the_end(4h, 300)}, {60, 120, 240});
}

BOOST_AUTO_TEST_CASE(an_end_that_a_process_counts_on_outlasts_those_who_move_it) {
  check_together({{{.ttl = 2h}, 100}, moving_the_end(1h, 200), moving_the_end(4h, 300)}, {120, 180, 240});
}

BOOST_AUTO_TEST_CASE(a_watched_key_behind_a_later_one_still_keeps_the_hold_from_being_shortened) {
  reserve_for_three_hours();
  const ClassicKey reserved{key};
  bucket.put(
      ClassicKey::make("deploy", key.id, reserved.since(), reserved.holds_until() - 1h, {.watched = true}, 0)
          .object(),
      "");
  std::string outcome;
  renewing(moving_the_end(1h, 100), outcome)(bucket.endpoint());
  BOOST_TEST(outcome == "held");
  BOOST_TEST(minutes_left() == 180);
}

BOOST_AUTO_TEST_CASE(a_hold_that_is_released_while_it_is_shortened_leaves_no_key) {
  for (const auto seed : seeds(25)) {
    reserve_for_three_hours();
    std::string renewal;
    std::string release;
    const auto releasing = with_the_key(200, release, [](Lock& lock, Deadline deadline) {
      return lock.release(deadline).outcome == ReleaseOutcome::released ? "released" : "not held";
    });
    Interleaving::run(bucket.endpoint(), {renewing(moving_the_end(1h, 100), renewal), releasing}, seed);
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    BOOST_TEST(release == "released");
    BOOST_TEST(keys().empty());
  }
}

BOOST_AUTO_TEST_CASE(processes_that_draw_the_same_serial_number_one_after_another_all_renew_the_hold) {
  reserve_for_three_hours();
  for (int process = 0; process < 3; ++process) {
    std::string outcome;
    renewing({{.ttl = 1min}, 7}, outcome)(bucket.endpoint());
    BOOST_TEST(outcome == "held");
  }
  BOOST_TEST(minutes_left() == 180);
}

BOOST_AUTO_TEST_CASE(commands_that_shorten_a_hold_together_keep_the_old_action_out) {
  for (int round = 0; round < 10; ++round) {
    const std::string reserved = both.acquire({"--expires=3h", "deploy"});
    Process first = both.start({"renew", reserved, "--expires=1h"});
    Process second = both.start({"renew", reserved, "--expires=1h"});
    BOOST_TEST(first.wait().exited(0));
    BOOST_TEST(second.wait().exited(0));
    BOOST_TEST(minutes_left() == 60);
    BOOST_TEST_REQUIRE(!old.try_lock());
    BOOST_TEST(both.call({"release", reserved}).exited(0));
    BOOST_TEST(keys().empty());
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
