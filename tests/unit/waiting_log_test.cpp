#include "run/waiting_log.h"

#include <boost/test/unit_test.hpp>

#include "os/system.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(waiting_log)

struct Onlooker : Clock, Log {
  Instant now() override { return time; }
  WallTime wall() override { return {}; }
  void sleep_until(Instant until, const Events& /*events*/) override { time = until; }
  void write(Level /*level*/, std::string_view message) override { lines.emplace_back(message); }
  [[nodiscard]] bool verbose() const override { return false; }

  void look_each_second(int looks, const std::string& holder, std::size_t place) {
    const Party party{.id = holder, .identity = {holder, "https://ci/runs/7"}, .since = StoreTime()};
    for (int look = 0; look < looks; ++look, time += 1s) {
      waiting.note(
          {.status = {.name = "deploy", .now = StoreTime(200s), .holders = {party}}, .place = place});
    }
  }

  Instant time;
  std::vector<std::string> lines;
  WaitingLog waiting{{*this, real_runtime(*this).random, *this, real_tasks()}, {}};
};

BOOST_FIXTURE_TEST_CASE(it_prints_once_a_minute_while_nothing_changes, Onlooker) {
  look_each_second(150, "nightly", 2);
  BOOST_TEST_REQUIRE(lines.size() == 3U);
  for (const char* part :
       {"place 2", "2m so far", "nightly https://ci/runs/7", "since 1970-01-01T00:00:00Z (3m 20s)"}) {
    BOOST_TEST(mentions(lines.back(), part));
  }
}

BOOST_FIXTURE_TEST_CASE(it_prints_each_change_of_holder_or_place, Onlooker) {
  look_each_second(5, "nightly", 3);
  look_each_second(5, "nightly", 2);
  look_each_second(5, "hotfix", 2);
  BOOST_TEST(lines.size() == 3U);
  BOOST_TEST(waiting.waited_for().size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
