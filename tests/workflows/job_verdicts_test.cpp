// Every step reports a loss if there was one, and only then.
#include "support/fault_proxy.h"
#include "support/project_paths.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(job_verdicts, WorkingJob, *needs("node") * needs_own_processes())

constexpr const char* script_that_waits = "echo started; until [ -e go ]; do sleep 0.02; done";

/// The script ends right after the unlock, before its holder's next look at the store.
Finished unlock_during(Job& job, Step& script, const DeployLock& deploy, const std::string& name) {
  BOOST_TEST_REQUIRE(script.start().prints("started"));
  BOOST_TEST_REQUIRE(deploy.call({"unlock", name, "--force", "--now"}).exited(0));
  job.workspace.write("go");
  return script.wait();
}

std::string acquire_in(Job& job, const DeployLock& deploy, const std::string& expires) {
  Step& acquire = job.uses("acquire", deploy.with({{"expires", expires}, {"timeout", "20s"}}));
  BOOST_TEST_REQUIRE(acquire.run().exited(0));
  return acquire.outputs.at("key");
}

Finished release_in(Job& job, const DeployLock& deploy, const std::string& key) {
  return job.uses("release", {{"store", deploy.store}, {"key", key}}).run();
}

void expect_only_a_warning(const Finished& step) {
  BOOST_TEST(step.exited(0));
  BOOST_TEST(mentions(step.out, "::warning::"));
  BOOST_TEST(omits(step.out, "::error::"));
}

BOOST_AUTO_TEST_CASE(a_script_reports_an_unlock_that_came_just_before_its_end) {
  for (const bool by_key : {false, true}) {
    Job each;
    Values inputs = deploy.with({{"run", script_that_waits}});
    if (by_key) inputs["key"] = deploy.take();
    BOOST_TEST(unlock_during(each, each.uses(root_action, inputs), deploy, "deploy").exited(exit_lost));
  }
}

BOOST_AUTO_TEST_CASE(post_reports_an_unlock_that_came_just_before_it) {
  for (const bool by_key : {false, true}) {
    lock(by_key ? Values{{"key", deploy.take()}} : Values{});
    BOOST_TEST_REQUIRE(deploy.call({"unlock", "deploy", "--force", "--now"}).exited(0));
    BOOST_TEST(job.finish().exited(exit_lost));
  }
}

BOOST_AUTO_TEST_CASE(run_once_reports_an_unlock_and_shares_no_success) {
  Step& winner =
      job.uses("run-once", {{"store", deploy.store}, {"key", "build"}, {"run", script_that_waits}});
  BOOST_TEST(unlock_during(job, winner, deploy, "build (run-once)").exited(exit_lost));
  BOOST_TEST(deploy.call({"once", "build", "--", "echo", "again"}).out == "again\n");
}

BOOST_AUTO_TEST_CASE(releasing_what_ran_out_fails_once_if_another_job_has_had_the_lock) {
  const std::string key = acquire_in(job, deploy, "1s");
  Job rival;
  rival.env["GITHUB_RUN_ID"] = "901";
  acquire_in(rival, deploy, "1h");
  BOOST_TEST(release_in(job, deploy, key).exited(exit_lost));
  expect_only_a_warning(release_in(job, deploy, key));
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(releasing_what_ran_out_only_warns_if_the_same_job_took_the_lock_again) {
  const std::string first = acquire_in(job, deploy, "1s");
  acquire_in(job, deploy, "1h");
  expect_only_a_warning(release_in(job, deploy, first));
  BOOST_TEST(deploy.is_busy());
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(cli_calls_in_the_steps_of_one_job_count_as_the_same_job) {
  job.env.insert({{"HOLDFAST", holdfast_binary()}, {"HOLDFAST_STORE", deploy.store}});
  for (const char* script : {R"("$HOLDFAST" acquire --expires 1s deploy >key)",
                             R"("$HOLDFAST" acquire deploy)", R"sh("$HOLDFAST" release "$(cat key)")sh"}) {
    BOOST_TEST(job.runs(script).run().exited(0));
  }
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(post_only_warns_if_the_store_is_unreachable_and_the_lease_is_good, *needs("minio")) {
  const TestBucket bucket = Minio::shared().new_bucket();
  FaultProxy proxy(bucket.endpoint());
  lock({{"store", bucket.store_url_via(proxy.url())}, {"lease", "10m"}});
  proxy.go_unreachable();
  expect_only_a_warning(job.finish());
}

BOOST_AUTO_TEST_CASE(either_of_two_parallel_lock_steps_can_be_released_early) {
  for (const std::size_t released : {0, 1}) {
    const Words names{"deploy", "database"};
    Job each;
    std::vector<Step*> steps;
    for (const std::string& name : names)
      steps.push_back(&each.uses(root_action, deploy.with({{"name", name}})));
    for (Step* step : steps) step->start();
    for (Step* step : steps) BOOST_TEST_REQUIRE(step->wait().exited(0));
    BOOST_TEST(release_in(each, deploy, steps[released]->outputs["key"]).exited(0));
    BOOST_TEST(deploy.is_free(names[released]));
    BOOST_TEST(deploy.is_busy(names[1 - released]));
    BOOST_TEST(each.finish().exited(0));
  }
}

BOOST_AUTO_TEST_CASE(two_steps_that_keep_one_key_report_no_loss_after_the_job_released_it) {
  job.env.insert({{"HOLDFAST", holdfast_binary()}, {"HOLDFAST_STORE", deploy.store}});
  for (const bool by_cli : {false, true}) {
    BOOST_TEST_INFO_SCOPE("by the CLI: " << by_cli);
    const std::string key = deploy.take();
    lock({{"key", key}});
    lock({{"key", key}});
    BOOST_TEST(
        (by_cli ? job.runs(R"("$HOLDFAST" release )" + key).run() : release_in(job, deploy, key)).exited(0));
    BOOST_TEST(deploy.is_free());
    const Finished posts = job.finish();
    BOOST_TEST(posts.exited(0));
    BOOST_TEST(omits(posts.out, "::error::"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
