#include "lock/store_clock.h"

#include <boost/test/unit_test.hpp>
#include <random>

namespace holdfast {

/// Asks front ends that tell the time in whole seconds, as a Date header does.
struct WatchedFrontEnds {
  struct Answer {
    StoreClockWatch::Reading told;
    StoreClockWatch::Reading believed;
    Instant asked;

    [[nodiscard]] bool unchanged() const {
      return believed.now == told.now && believed.resolution == told.resolution;
    }
  };

  static StoreTime clock_at(Instant time, Duration ahead) {
    return StoreTime(500'000h + time.time_since_epoch() + ahead);
  }

  Answer ask(Duration ahead, Duration there = 10ms, Duration back = 10ms) {
    const Instant asked = now;
    now += there + back;
    const StoreClockWatch::Reading told{
        std::chrono::floor<std::chrono::seconds>(clock_at(asked + there, ahead)), 1s};
    return {told, watch.believe(told, asked, now), asked};
  }

  [[nodiscard]] bool covers(const Answer& answer, Duration slowest, Duration fastest) const {
    return answer.believed.now <= clock_at(now, slowest) &&
           answer.believed.now + answer.believed.resolution >= clock_at(answer.asked, fastest);
  }

  Duration up_to(Duration most) { return Duration(random() % most.count()); }

  StoreClockWatch watch;
  Instant now{1h};
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure has to be repeatable.
  std::mt19937_64 random{1};
};

BOOST_FIXTURE_TEST_SUITE(store_clock, WatchedFrontEnds)

BOOST_AUTO_TEST_CASE(one_clock_is_believed_however_slow_its_replies_are_and_though_it_drifts) {
  for (const int parts_in_a_million : {0, 900, -900}) {
    WatchedFrontEnds store;
    for (int reply = 0; reply < 5000; ++reply) {
      const Duration longest = reply % 50 == 0 ? Duration(20s) : Duration(5ms);
      const Duration there = up_to(longest);
      const Duration drift = (store.now + there).time_since_epoch() * parts_in_a_million / 1'000'000;
      BOOST_REQUIRE(store.ask(drift, there, up_to(longest)).unchanged());
      store.now += up_to(reply % 500 == 0 ? Duration(2h) : Duration(2s));
    }
  }
}

BOOST_AUTO_TEST_CASE(once_two_clocks_were_seen_every_reading_covers_both) {
  for (const Duration apart : {2100ms, 5000ms, 3'600'000ms}) {
    WatchedFrontEnds store;
    store.ask(0s);
    for (int reply = 0; reply < 2000; ++reply) {
      const Duration longest = reply % 20 == 19 ? Duration(4s) : Duration(20ms);
      const auto answer = store.ask(reply % 3 == 0 ? apart : 0s, up_to(longest), up_to(longest));
      BOOST_REQUIRE(store.covers(answer, 0s, apart));
      BOOST_REQUIRE(store.watch.disagreement() > 0s && store.watch.disagreement() <= apart);
      store.now += up_to(1s);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_reading_is_widened_by_little_more_than_the_clocks_differ) {
  ask(0s);
  BOOST_CHECK(ask(5s).believed.resolution < 7100ms);
}

BOOST_AUTO_TEST_CASE(a_corrected_clock_is_believed_again_after_a_minute) {
  for (const Duration step : {1h, -1h}) {
    WatchedFrontEnds store;
    store.ask(0s);
    for (int second = 0; second < 58; ++second, store.now += 1s) BOOST_REQUIRE(!store.ask(step).unchanged());
    store.now += 2s;
    BOOST_CHECK(store.ask(step).unchanged());
    BOOST_CHECK(store.watch.disagreement() == 0s);
  }
}

BOOST_AUTO_TEST_CASE(a_caller_that_asks_seldom_still_notices_a_second_clock) {
  ask(0s);
  now += 5min;
  BOOST_CHECK(covers(ask(10s), 0s, 10s));
}

BOOST_AUTO_TEST_CASE(replies_may_be_reported_out_of_order) {
  now += 1h;
  ask(3s);
  now -= 1h;
  BOOST_CHECK(ask(0s).unchanged());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast
