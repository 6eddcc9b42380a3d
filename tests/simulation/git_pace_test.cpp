// What crowds cost at the git store's pace, against what GitHub recommends for one repository.
#include <boost/test/unit_test.hpp>

#include "simulation/crowd_scene.h"
#include "stores/git/pace.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(git_pace)

constexpr int most_pushes_a_minute = 6;
constexpr int most_reads_a_second = 15;

const StoreBehaviour git_host{.least_latency = 55ms, .most_latency = 70ms, .pace = git::pace};

/// The most of `times` that fall within any `window` after `from`.
int most_within(const std::vector<Duration>& times, Duration window, Duration from = {}) {
  std::ptrdiff_t most = 0;
  for (auto first = std::ranges::lower_bound(times, from); first != times.end(); ++first)
    most = std::max(most, std::ranges::lower_bound(times, *first + window) - first);
  return static_cast<int>(most);
}

struct GitWorld {
  explicit GitWorld(std::uint64_t seed = 1) : world(seed, git_host, true) {}

  void finish() {
    world.run();
    expect_no_violation(world);
    expect_all_to_finish(world);
  }

  [[nodiscard]] int peak_reads_a_second() const {
    return most_within(world.store().request_times().reads, 10s) / 10;
  }
  [[nodiscard]] int peak_pushes_a_minute(Duration from) const {
    return most_within(world.store().request_times().writes, 1min, from);
  }

  [[nodiscard]] std::ptrdiff_t pushes_between(Duration from, Duration to) const {
    return std::ranges::count_if(world.store().request_times().writes,
                                 [&](Duration at) { return at > from && at <= to; });
  }

  LockWorld world;
};

BOOST_AUTO_TEST_CASE(twenty_that_come_within_seconds_join_cheaply_and_then_stay_within_the_limits) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    GitWorld git(seed);
    for (int client = 0; client <= 20; ++client)
      git.world.add({.arrives = client * 250ms, .term = {}, .works_for = 1min});
    git.finish();
    BOOST_TEST(git.peak_reads_a_second() <= most_reads_a_second);
    BOOST_TEST(git.peak_pushes_a_minute(0s) <= 50);
    BOOST_TEST(git.peak_pushes_a_minute(1min) <= most_pushes_a_minute);
    BOOST_TEST(git.world.store().writes() <= most_pushes_a_minute * (git.world.now() / 1min));
  }
}

BOOST_AUTO_TEST_CASE(twenty_that_come_in_the_same_instant_are_within_the_reads_for_that_minute) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    for (const int records : {1, 2}) {
      BOOST_TEST_INFO_SCOPE("seed " << seed << ", records at each look: " << records);
      GitWorld git(seed);
      for (int client = 0; client <= 20; ++client)
        git.world.add({.request = {.records_at_each_look = records}, .term = {}, .works_for = 1min});
      git.finish();
      const auto& reads = git.world.store().request_times().reads;
      BOOST_TEST(records * most_within(reads, 1min) <= 60 * most_reads_a_second);
      BOOST_TEST(git.peak_pushes_a_minute(0s) <= 90);
      BOOST_TEST(git.peak_pushes_a_minute(1min) <= most_pushes_a_minute);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(waiters_for_many_slots_look_no_more_often_than_others, GitWorld) {
  for (int client = 0; client < 30; ++client)
    world.add({.arrives = client * 1s, .request = {.slots = {10}}, .term = {}, .works_for = 30min});
  finish();
  BOOST_TEST(peak_reads_a_second() <= most_reads_a_second);
}

BOOST_FIXTURE_TEST_CASE(the_default_leases_of_many_holders_grow_until_their_renewals_fit, GitWorld) {
  for (int client = 0; client < 12; ++client)
    world.add({.arrives = client * 1s, .request = {.slots = {12}}, .term = {}, .works_for = 1h});
  finish();
  BOOST_TEST(pushes_between(10min, 50min) > 0);
  BOOST_TEST(pushes_between(10min, 50min) <= 40 * most_pushes_a_minute / 2);
}

BOOST_FIXTURE_TEST_CASE(a_lease_that_was_given_is_not_lengthened_for_the_pace_or_warned_of, GitWorld) {
  for (int client = 0; client < 3; ++client)
    world.add({.arrives = client * 1s, .request = {.slots = {3}}, .term = {.lease = 30s}, .works_for = 2min});
  finish();
  for (const ClientFate& fate : world.fates()) BOOST_TEST(fate.warnings.empty());
}

BOOST_FIXTURE_TEST_CASE(a_writer_that_keeps_readers_out_checks_in_within_the_limit, GitWorld) {
  world.add({.request = {.shared = true}, .term = {}, .works_for = 10min});
  world.add({.arrives = 5s, .term = {}});
  world.add({.arrives = 10s, .request = {.shared = true}, .term = {}});
  finish();
  BOOST_TEST(pushes_between(1min, 9min) <= 8 * most_pushes_a_minute / 2);
}

BOOST_AUTO_TEST_CASE(a_dead_holder_blocks_for_three_minutes) {
  LockWorld world(1, git_host, false);
  world.add({.term = {}, .works_for = 1h, .faults = {.dies_at = 10s}});
  world.add({.arrives = 5s, .term = {}});
  world.run();
  expect_no_violation(world);
  const Duration granted = world.fates().at(1).granted_at.value_or(0s);
  BOOST_TEST((granted > 3min && granted < 3min + 10s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
