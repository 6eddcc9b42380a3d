// Run-once on a record store, and the size of a record.
#include <boost/test/unit_test.hpp>

#include "lock/queue/stored_record.h"
#include "once/file_sharing.h"
#include "simulation/simulated_store.h"
#include "unit/refusal.h"

namespace holdfast::testing {

struct RecordWorld {
  struct OnceCall {
    Duration starts{};
    std::int64_t run = 1;
    std::int64_t run_attempt = 1;
    int exit_code = 0;
    ProcessFaults faults;
  };

  /// Its script takes a minute.
  void add(const OnceCall& call) {
    scheduler.spawn(call.starts, [this, call] {
      SimulatedProcess process(scheduler, random, call.faults);
      LockStore locks({.label = "memory", .records = store.connect(process)}, process.runtime());
      const OnceSettings settings{
          .candidate = {"build", {{}, {"acme/shop", call.run, call.run_attempt}}, OnAbandon::retry},
          .lease = 10s,
          .paths = {"", "."}};
      const auto results = results_in_store(locks, settings, {});
      auto decision = results->await_decision({});
      if (auto* win = std::get_if<ResultStore::Win>(&decision))
        return run_script(*results, win->hold.value(), call.exit_code);
      reused_codes.push_back(std::get<Result>(decision).exit_code);
      advice = refusal_of(
          [&] { restore_files(*results, std::get<Result>(decision), settings.paths, {}, process.runtime()); },
          Fault::unusable);
    });
  }

  void run_script(ResultStore& results, Hold& hold, int exit_code) {
    hold.keep({});
    scheduler.sleep_until(scheduler.now() + 1min);
    if (hold.standing().loss) return;
    ++scripts_finished;
    Result result = results.claim();
    result.state = Result::State::finished;
    result.exit_code = exit_code;
    results.publish(result, {});
    hold.finish();
  }

  Scheduler scheduler;
  SeededRandom random{1};
  SimulatedStore store{scheduler, random, {.capacity = 400'000}};
  int scripts_finished = 0;
  std::vector<int> reused_codes;
  std::string advice;
};

BOOST_AUTO_TEST_SUITE(store_records)

BOOST_AUTO_TEST_CASE(a_caller_that_stalls_at_any_moment_leaves_the_next_winners_claim_alone) {
  for (Duration stall = 10ms; stall < 700ms; stall += 10ms) {
    BOOST_TEST_INFO_SCOPE("stalled after " << stall.count() << "us");
    RecordWorld world;
    world.add({.faults = {.frozen_from = stall, .frozen_until = 50s}});
    world.add({.starts = 1s});
    BOOST_CHECK_NO_THROW(world.scheduler.run());
    BOOST_TEST(world.scripts_finished == 1);
  }
}

BOOST_FIXTURE_TEST_CASE(runs_that_interleave_each_run_a_failing_script_once, RecordWorld) {
  for (int leg = 0; leg < 6; ++leg) add({.starts = leg * 2min, .run = 1 + leg % 2, .exit_code = 3 + leg % 2});
  add({.starts = 20min, .run_attempt = 2});
  scheduler.run();
  BOOST_TEST(scripts_finished == 3);
  BOOST_TEST((reused_codes == std::vector{3, 4, 3, 4}));
}

BOOST_FIXTURE_TEST_CASE(a_success_without_its_files_names_the_record_to_delete, RecordWorld) {
  add({});
  add({.starts = 2min});
  scheduler.run();
  BOOST_TEST(advice.ends_with("delete the record memory:build."), advice);
}

BOOST_FIXTURE_TEST_CASE(a_join_past_300_kb_is_refused_while_a_renewal_still_fits, RecordWorld) {
  scheduler.spawn(0s, [&] {
    SimulatedProcess process(scheduler, random, {});
    const auto records = store.connect(process);
    StoredRecord stored(*records, "deploy", process.runtime());
    stored.read(process.now() + 1s);
    Record large = stored.record();
    large.slots.pool.assign(310, std::string(1000, 'x'));
    advice = refusal_of([&] { stored.write(large, StoredRecord::Change::adds_entry, process.now() + 1s); });
    stored.write(large, StoredRecord::Change::ordinary, process.now() + 1s);
  });
  scheduler.run();
  BOOST_TEST(advice.find("limit of 300 KB") != std::string::npos, advice);
  BOOST_TEST(store.writes() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
