// The steps that pass a key on: acquire, release, and the root Action's `key`.
#include "support/fault_proxy.h"
#include "support/needs.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(key_steps, LocalLock, *needs("node"))

std::string acquire_in_earlier_job(const DeployLock& deploy, const Values& more = {}) {
  Job earlier;
  Step& acquire = earlier.uses("acquire", deploy.with(more));
  const Finished main = acquire.run();
  BOOST_TEST_REQUIRE(main.exited(0));
  BOOST_TEST(mentions(main.out, "holdfast release"));
  BOOST_TEST(eventually([&] { return !process_alive(acquire.keeper_pid()); }));
  BOOST_TEST(earlier.finish().exited(0));
  return acquire.outputs.at("key");
}

/// Gives the output `released`.
std::string release(Job& job, const Values& inputs) {
  Step& step = job.uses("release", inputs);
  const Finished main = step.run();
  BOOST_TEST(main.exited(0));
  BOOST_TEST(contains(main.out, "::warning::") == (step.outputs["released"] == "false"), main.out);
  return step.outputs["released"];
}

BOOST_AUTO_TEST_CASE(a_lock_is_acquired_in_one_job_and_released_in_another) {
  const Values inputs{{"store", deploy.store}, {"key", acquire_in_earlier_job(deploy) + "\n"}};
  BOOST_TEST(deploy.is_busy());
  BOOST_TEST(release(job, inputs) == "true");
  deploy.take();
  BOOST_TEST(release(job, inputs) == "false");
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(releasing_an_empty_key_warns_and_other_text_is_refused) {
  BOOST_TEST(release(job, {{"key", " "}}) == "false");
  folder.write("notes.txt");
  BOOST_TEST(job.uses("release", {{"store", deploy.store}, {"key", "notes.txt"}}).run().exited(exit_usage));
  BOOST_TEST(folder.has("notes.txt"));
}

BOOST_AUTO_TEST_CASE(release_ends_one_hold_early_with_no_store_and_post_does_nothing) {
  Step& lock = job.uses(root_action, deploy.with());
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  BOOST_TEST_REQUIRE(job.uses(root_action, deploy.with({{"name", "other"}})).run().exited(0));
  BOOST_TEST(release(job, {{"key", lock.outputs["key"]}}) == "true");
  BOOST_TEST(deploy.is_busy("other"));
  deploy.take();
  BOOST_TEST(release(job, {{"key", lock.outputs["key"]}}) == "false");

  const std::string before = deploy.record();
  const Finished post = job.finish();
  BOOST_TEST(post.exited(0));
  BOOST_TEST(omits(post.out, "::"));
  BOOST_TEST(deploy.record() == before);
  BOOST_TEST(occurrences(job.summary, "<table>") == 2);
}

BOOST_AUTO_TEST_CASE(part_of_a_hold_on_several_names_is_not_released) {
  Step& lock = job.uses(root_action, deploy.with({{"name", "deploy\ndatabase"}}));
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  const Finished partial = job.uses("release", {{"key", split(lock.outputs["key"], '\n').at(0)}}).run();
  BOOST_TEST(partial.exited(exit_usage));
  BOOST_TEST(mentions(partial.out, "whole `key`"));
  BOOST_TEST(deploy.is_busy());
  BOOST_TEST(job.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(post_tries_again_after_an_early_release_failed, S3Lock, *needs("minio")) {
  FaultProxy proxy(bucket.endpoint());
  Step& lock = job.uses(root_action, deploy.with({{"store", bucket.store_url_via(proxy.url())}}));
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  proxy.answer(any_request(), {.status = 403}, FaultProxy::always);
  BOOST_TEST(job.uses("release", {{"key", lock.outputs["key"]}}).run().exited(exit_denied));
  proxy.recover();
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_key_is_kept_alive_past_its_first_end_and_left_held) {
  Step& keep = job.uses(root_action, {{"store", deploy.store}});
  const std::string key = keep.inputs["key"] = acquire_in_earlier_job(deploy, {{"expires", "6s"}});
  BOOST_TEST_REQUIRE(keep.run().exited(0));
  BOOST_TEST(keep.outputs["key"] == key);
  BOOST_TEST(is_renewed(deploy, 3));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_busy());
  BOOST_TEST(eventually([&] { return !process_alive(keep.keeper_pid()); }));
}

BOOST_AUTO_TEST_CASE(an_unlock_waits_for_every_job_that_keeps_the_key_alive) {
  const std::string key = deploy.take();
  std::array<Job, 3> legs;
  for (Job& leg : legs)
    BOOST_TEST_REQUIRE(leg.uses(root_action, deploy.with({{"key", key}})).run().exited(0));
  BOOST_TEST(legs[0].finish().exited(0));
  BOOST_TEST(LockClient(deploy.store).call({"renew", key, "--expires=1s"}).exited(exit_usage));
  BOOST_TEST(LockClient(deploy.store).call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST(legs[1].finish().exited(exit_lost));
  BOOST_TEST(deploy.is_busy());
  BOOST_TEST(legs[2].finish().exited(exit_lost));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_script_under_a_key_leaves_the_lock_held) {
  const Values inputs{{"store", deploy.store}, {"key", deploy.take()}, {"run", "exit 3"}};
  BOOST_TEST(job.uses(root_action, inputs).run().exited(3));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(a_key_that_is_kept_alive_can_be_released_early) {
  const std::string key = deploy.take();
  BOOST_TEST_REQUIRE(job.uses(root_action, deploy.with({{"key", key}})).run().exited(0));
  BOOST_TEST(release(job, {{"key", key}}) == "true");
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_key_released_elsewhere_fails_post_and_is_not_revived) {
  const std::string key = deploy.take();
  BOOST_TEST_REQUIRE(job.uses(root_action, deploy.with({{"key", key}})).run().exited(0));
  BOOST_TEST(deploy.call({"release", "--now", key}).exited(0));
  BOOST_TEST(job.finish().exited(exit_lost));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_stale_key_is_explained_by_re_run_failed_jobs) {
  const std::string key = deploy.take();
  deploy.release(key);
  const Finished main = job.uses(root_action, deploy.with({{"key", key}})).run();
  BOOST_TEST(main.exited(exit_lost));
  BOOST_TEST(mentions(main.out, "Re-run failed jobs"));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(an_empty_key_takes_a_lock_only_if_name_says_which) {
  const Finished unnamed = job.uses(root_action, {{"store", deploy.store}, {"key", ""}}).run();
  BOOST_TEST(unnamed.exited(exit_usage));
  BOOST_TEST(mentions(unnamed.out, "`key` is empty"));
  BOOST_TEST(deploy.is_free("Deploy/ship"));

  const Finished named = job.uses(root_action, deploy.with({{"key", ""}})).run();
  BOOST_TEST(named.exited(0));
  BOOST_TEST(mentions(named.out, "`key` is empty"));
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(a_key_for_another_name_is_refused) {
  const Finished main =
      job.uses(root_action, deploy.with({{"key", deploy.take()}, {"name", "database"}})).run();
  BOOST_TEST(main.exited(exit_usage));
  BOOST_TEST(mentions(main.out, "database"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
