// A hundred waiters have to leave at once, though their record takes one write at a time.
#include <boost/test/unit_test.hpp>

#include "once/file_sharing.h"
#include "simulation/crowd_scene.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(leaving_crowds)

BOOST_AUTO_TEST_CASE(cancelled_waiters_leave_within_the_runners_time_and_without_a_warning) {
  LockWorld world(1, instant_store, true);
  world.add({.works_for = 100s, .distance = link_of(150ms)});
  for (int waiter = 0; waiter < 100; ++waiter)
    world.add({.arrives = 2s, .cancelled_at = 90s, .distance = link_of(150ms)});
  world.add({.arrives = 98s, .distance = link_of(150ms)});
  world.run();
  expect_no_violation(world);
  BOOST_TEST(count_ends(world, ClientFate::End::cancelled) == 100U);
  const auto is_late_or_warned = [](const ClientFate& fate) {
    return fate.end == ClientFate::End::cancelled && (fate.ended_at > 97s || !fate.warnings.empty());
  };
  BOOST_TEST(std::ranges::count_if(world.fates(), is_late_or_warned) == 0);
  BOOST_TEST((world.fates().back().granted_at < 125s));
}

BOOST_AUTO_TEST_CASE(once_callers_all_leave_within_two_polls_of_the_result) {
  Scheduler scheduler;
  SeededRandom random(1);
  SimulatedStore store(scheduler, random, instant_store);
  Duration published{};
  std::vector<Duration> left;
  const auto call_once = [&] {
    SimulatedProcess process(scheduler, random, {});
    LockStore locks({.label = "memory", .records = store.connect(process, link_of(100ms))},
                    process.runtime());
    const OnceSettings settings{.candidate = {"build"}, .paths = {"", "."}};
    const auto results = results_in_store(locks, settings, {});
    auto decision = results->await_decision({});
    if (std::holds_alternative<Result>(decision)) return left.push_back(scheduler.now());
    Hold& hold = std::get<ResultStore::Win>(decision).hold.value();
    hold.keep({});
    scheduler.sleep_until(scheduler.now() + 1min);
    Result result = results->claim();
    result.state = Result::State::finished;
    results->publish(result, {});
    published = scheduler.now();
    hold.finish();
  };
  for (int caller = 0; caller < 100; ++caller) scheduler.spawn(0s, call_once);
  scheduler.run();
  BOOST_TEST_REQUIRE(left.size() == 99U);
  BOOST_TEST(to_milliseconds(left.back() - published) < 10'000);

  scheduler.spawn(scheduler.now(), [&] {
    SimulatedProcess process(scheduler, random, {});
    LockStore locks({.label = "memory", .records = store.connect(process)}, process.runtime());
    BOOST_TEST(locks.survey().locks.empty());
  });
  scheduler.run();
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
