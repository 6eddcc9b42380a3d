// Run-once on the Actions cache.
#include <boost/test/unit_test.hpp>

#include "simulation/election_world.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(elections)

using End = SimulatedJob::End;

void add_matrix(ElectionWorld& world, int legs, SimulatedJob job, Duration spread = 2s) {
  const Duration first_start = job.starts;
  for (int leg = 0; leg < legs; ++leg) {
    job.pace = {leg, legs};
    job.starts = first_start + world.random.up_to(spread);
    world.add(job);
  }
}

void check_one_success_for_all(const ElectionWorld& world) {
  BOOST_TEST(world.scripts_started == 1);
  for (const SimulatedJob& job : world.jobs)
    BOOST_TEST((job.end == End::success && job.output == "output 1"));
}

SimulatedJob random_job(SeededRandom& random) {
  SimulatedJob job{.starts = random.one_in(2) ? random.up_to(1s) : random.up_to(2min),
                   .run = 1 + random.below(2),
                   .on_abandon = random.one_in(2) ? OnAbandon::retry : OnAbandon::fail,
                   .timeout = random.between(1min, 8min),
                   .script_takes = random.one_in(8) ? 7min : random.up_to(40s),
                   .exit_code = random.one_in(3) ? 1 : 0};
  if (random.one_in(2)) job.dies_at = job.starts + random.up_to(random.one_in(2) ? 3s : 1min);
  if (random.one_in(5)) job.cancelled_at = job.starts + random.up_to(random.one_in(2) ? 3s : 1min);
  return job;
}

BOOST_AUTO_TEST_CASE(under_every_fault_attempts_never_overlap_and_a_later_run_gets_a_result) {
  for (const auto seed : seeds(60)) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    ElectionWorld world(seed);
    SeededRandom& random = world.random;
    world.cache.lag = random.one_in(8) ? 4min : random.up_to(30s);
    world.cache.backward_reads = random.one_in(2);
    world.cache.finalize_404s = random.below(random.one_in(4) ? 20 : 3);
    world.cache.blob_404s = random.below(4);
    world.cache.reservations_a_minute = random.one_in(4) ? 6 : 200;
    world.cache.upload_url_life = 2min;
    world.fault_one_in = 4 + random.below(20);
    world.freeze_one_in = random.one_in(3) ? 60 : 0;
    world.faults_until = 10min;
    for (int count = 0; count < 5; ++count) world.add(random_job(random));
    const SimulatedJob& later = world.add({.starts = 1h, .run = 3, .timeout = 20min});
    world.scheduler.run();
    BOOST_TEST(world.overlaps == 0);
    BOOST_TEST(world.repeats == 0);
    BOOST_TEST((later.end == End::success));
  }
}

BOOST_AUTO_TEST_CASE(a_lost_reply_to_any_reservation_strands_nothing) {
  for (const char* entry : {"/claim", "/gate", "/classic", "/result/", "/success/"}) {
    for (const int legs : {1, 4}) {
      BOOST_TEST_INFO_SCOPE(entry << " among " << legs);
      ElectionWorld world(legs);
      world.cache.lag = 3s;
      world.cache.lose_replies_to = {entry};
      add_matrix(world, legs, {.timeout = 1min});
      world.scheduler.run();
      BOOST_TEST(world.cache.lose_replies_to.empty());
      check_one_success_for_all(world);
    }
  }
}

BOOST_AUTO_TEST_CASE(beside_the_old_action_scripts_never_overlap_whoever_comes_first) {
  for (const auto seed : seeds(60)) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    ElectionWorld world(seed);
    SeededRandom& random = world.random;
    world.cache.lag = random.up_to(30s);
    world.cache.backward_reads = random.one_in(2);
    for (int count = 0; count < 5; ++count) {
      world.add({.starts = random.up_to(random.one_in(2) ? 3s : 1min),
                 .run = 1 + random.below(2),
                 .uses_old_action = count < 2,
                 .script_takes = random.up_to(2min),
                 .exit_code = random.one_in(3) ? 1 : 0});
    }
    const SimulatedJob& later = world.add({.starts = 1h, .run = 3});
    world.scheduler.run();
    BOOST_TEST(world.overlaps == 0);
    BOOST_TEST(world.repeats == 0);
    BOOST_TEST((later.end == End::success));
    for (const SimulatedJob& job : world.jobs | std::views::drop(2))
      BOOST_TEST((job.end == End::success || job.end == End::failure));
  }
}

BOOST_AUTO_TEST_CASE(a_matrix_of_256_stays_within_the_rate_limits) {
  for (const Duration lag : {3s, 90s}) {
    ElectionWorld world(1);
    world.cache.lag = lag;
    world.cache.backward_reads = true;
    add_matrix(world, 256, {.script_takes = 1min});
    world.scheduler.run();
    BOOST_TEST(world.cache.over_the_limit == 0);
    check_one_success_for_all(world);
  }
}

BOOST_AUTO_TEST_CASE(a_waiter_makes_at_most_30_lookups_a_minute_after_its_first_seconds) {
  ElectionWorld world(1);
  world.add({.script_takes = 5min});
  const SimulatedJob& waiter = world.add({.starts = 2s});
  world.scheduler.run();
  BOOST_TEST_REQUIRE(waiter.lookups.size() > 60U);
  for (std::size_t first = 0; first + 30 < waiter.lookups.size(); ++first) {
    if (waiter.lookups[first] > 8s) BOOST_TEST((waiter.lookups[first + 30] - waiter.lookups[first] > 1min));
  }
}

BOOST_AUTO_TEST_CASE(a_dead_runner_is_noticed_within_a_minute) {
  for (const OnAbandon on_abandon : {OnAbandon::fail, OnAbandon::retry}) {
    ElectionWorld world(1);
    world.add({.script_takes = 1h, .dies_at = 100s});
    add_matrix(world, 6, {.starts = 3s, .on_abandon = on_abandon, .script_takes = 1s});
    world.scheduler.run();
    BOOST_TEST(world.scripts_started == (on_abandon == OnAbandon::fail ? 1 : 2));
    for (const SimulatedJob& job : world.jobs | std::views::drop(1)) {
      BOOST_TEST((job.end == (on_abandon == OnAbandon::fail ? End::abandoned : End::success)));
      BOOST_TEST((job.ended < 160s));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_rerun_gets_past_a_death_at_any_moment_with_a_short_timeout_and_no_job_api) {
  for (Duration death = 400ms; death < 4s; death += 130ms) {
    BOOST_TEST_INFO_SCOPE("death after " << death.count() << "us");
    ElectionWorld world(1);
    world.cache.may_read_jobs = false;
    world.add({.script_takes = 500ms, .dies_at = death});
    const SimulatedJob& rerun = world.add({.starts = 1min, .run_attempt = 2, .timeout = 1min});
    world.scheduler.run();
    BOOST_TEST((rerun.end == End::success));
    BOOST_TEST(world.repeats == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_listed_entry_that_cannot_be_downloaded_is_not_taken_for_absent) {
  ElectionWorld world(1);
  world.cache.blob_404s = 1'000'000;
  world.scheduler.at(15min, [&] { world.cache.blob_404s = 0; });
  world.add({.script_takes = 20min});
  world.add({.starts = 10s, .run = 2, .timeout = 1h});
  world.scheduler.run();
  check_one_success_for_all(world);
}

BOOST_AUTO_TEST_CASE(a_script_may_outlast_the_upload_url) {
  ElectionWorld world(1);
  add_matrix(world, 2, {.timeout = 2h, .script_takes = 61min});
  world.scheduler.run();
  check_one_success_for_all(world);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
