// The run-once Action in place of cnuss/actions-run-once, and beside it on one key.
#include "workflows/once_jobs.h"
#include "workflows/once_old_action.h"

namespace holdfast::testing {

struct BesideOldOnceAction : OnceJobs {
  OldOnceAction old{cache.server().url()};
};

BOOST_FIXTURE_TEST_SUITE(once_moving, BesideOldOnceAction, *needs("node"))

constexpr const char* waiting_for_old_action = "held by a job of cnuss/actions-run-once";

BOOST_AUTO_TEST_CASE(six_shards_with_only_the_old_inputs_all_see_one_output) {
  for (int shard = 1; shard <= 6; ++shard)
    leg("echo \"winner=shard-" + std::to_string(shard) + " at $(date -u +%H:%M:%S) host=$(hostname)\"")
        ->start();
  std::set<std::string> seen;
  for (const Leg& shard : legs) {
    BOOST_TEST(shard->wait().exited(0));
    seen.insert(shard->outputs["output"]);
  }
  BOOST_TEST_REQUIRE(seen.size() == 1U);
  BOOST_TEST(mentions(*seen.begin(), "winner=shard-"));
  BOOST_TEST(runs() == 1);
}

BOOST_AUTO_TEST_CASE(holdfast_waits_for_the_running_script_of_the_old_action) {
  BOOST_TEST_REQUIRE(old.wins());
  for (const EnvChanges& run : {EnvChanges{}, EnvChanges{}, later_run})
    BOOST_TEST_REQUIRE(leg("echo ours", {}, run)->start().prints(waiting_for_old_action));
  old.finish(0, "theirs\n");
  for (const Leg& each : legs) {
    BOOST_TEST(each->wait().exited(0));
    BOOST_TEST(each->outputs["output"] == "theirs\n");
  }
  const auto entries = cache.service()->contents().size();
  BOOST_TEST(leg("echo ours", {}, {{"GITHUB_RUN_ID", "902"}})->run().exited(0));
  BOOST_TEST(cache.service()->contents().size() == entries);
  BOOST_TEST(runs() == 0);
}

BOOST_AUTO_TEST_CASE(holdfast_runs_the_script_once_the_old_action_has_failed) {
  BOOST_TEST_REQUIRE(old.wins());
  Leg& ours = leg("echo ours");
  BOOST_TEST_REQUIRE(ours->start().prints(waiting_for_old_action));
  old.finish(1, "");
  BOOST_TEST(ours->wait().exited(0));
  BOOST_TEST(ours->outputs["output"] == "ours\n");
}

BOOST_AUTO_TEST_CASE(behind_a_dead_job_of_the_old_action_every_run_is_told_to_change_the_key) {
  BOOST_TEST_REQUIRE(old.wins());
  for (const EnvChanges& run : {EnvChanges{}, rerun, later_run}) {
    const Finished step = leg("true", {{"timeout-seconds", "0"}}, run)->run();
    BOOST_TEST(step.exited(exit_busy));
    BOOST_TEST(mentions(step.out, "change the `key`"));
  }
  BOOST_TEST(runs() == 0);
}

BOOST_AUTO_TEST_CASE(the_old_action_waits_for_the_running_script_of_holdfast) {
  Leg& ours = leg("linger");
  BOOST_TEST_REQUIRE(ours->start().prints("started"));
  BOOST_TEST_REQUIRE(!old.wins());
  finish_script();
  BOOST_TEST(ours->wait().exited(0));
  const nlohmann::json envelope = old.reuse();
  BOOST_TEST((envelope.at("exit") == 0 && envelope.at("output") == "started\n"));
}

BOOST_AUTO_TEST_CASE(the_old_action_is_told_of_a_failure) {
  BOOST_TEST(leg("exit 3")->run().exited(3));
  BOOST_TEST((old.reuse().at("exit") == 3));
}

BOOST_AUTO_TEST_CASE(the_old_action_takes_no_cancelled_winner_for_a_success) {
  Leg& ours = leg("linger");
  BOOST_TEST_REQUIRE(ours->start().prints("started"));
  ours->cancel();
  BOOST_TEST((old.reuse().at("exit") == 1));
}

BOOST_AUTO_TEST_CASE(the_old_action_takes_no_withheld_output_for_an_empty_one) {
  BOOST_TEST(leg("echo ::add-mask::private; echo private")->run().exited(exit_usage));
  BOOST_TEST((old.reuse().at("exit") == 1));
}

BOOST_AUTO_TEST_CASE(a_success_of_the_old_action_on_the_default_branch_does_not_count_on_another) {
  old.store(0, "main\n");
  Leg& topic = leg("echo topic", {}, cache.variables("refs/heads/topic"));
  BOOST_TEST(topic->run().exited(0));
  BOOST_TEST(topic->outputs["output"] == "topic\n");
}

BOOST_AUTO_TEST_CASE(the_reservation_of_a_holdfast_job_is_not_taken_for_the_old_actions_after_an_eviction) {
  Leg& slow = leg("linger");
  BOOST_TEST_REQUIRE(slow->start().prints("started"));
  // The upload URL runs out, so the old Action's entry stays reserved for good.
  cache.let_pass(2h);
  finish_script();
  BOOST_TEST(slow->wait().exited(0));
  for (const auto contents = cache.service()->contents(); const auto& [key, blob] : contents)
    cache.service()->evict(key);
  BOOST_TEST(leg("true", {}, later_run)->run().exited(0));
  BOOST_TEST(runs() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
