// A key is released, or its lock is unlocked, while a job works under it.
#include <fmt/core.h>

#include "support/minio.h"
#include "support/project_paths.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(key_in_use, WorkingJob, *needs("node") * needs_own_processes())

/// `holdfast release` outside the job. It fails if the program `name` is still running when it returns.
Process release_from_elsewhere(const WorkingJob& scene, const std::string& key, const std::string& name) {
  const Words then_look{"sh", "-c", R"("$@" && flock -sn "$0" true)", scene.work.files / (name + ".alive")};
  return Process(concat(then_look, scene.deploy.command({"release", key})));
}

/// Gives a key under which a job was working when its machine died.
std::string key_with_a_dead_borrower(const DeployLock& deploy) {
  std::string key = deploy.take();
  Job borrower;
  BOOST_TEST_REQUIRE(
      borrower.uses(root_action, deploy.with({{"key", key}, {"lease", "4s"}})).run().exited(0));
  return key;
}

BOOST_AUTO_TEST_CASE(a_script_is_stopped_before_a_release_from_elsewhere_returns) {
  const std::string key = deploy.take();
  Step& script = job.uses(root_action, deploy.with({{"key", key}, {"run", "$WORK script; true"}}));
  script.start();
  BOOST_TEST_REQUIRE(work.starts("script"));
  BOOST_TEST(release_from_elsewhere(*this, key, "script").wait().exited(0));
  BOOST_TEST(deploy.is_free());
  BOOST_TEST(script.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_step_is_stopped_before_a_release_from_elsewhere_returns) {
  const std::string key = deploy.take();
  lock({{"key", key}});
  Step& step = start("$WORK step; true", {"step"});
  Process release = release_from_elsewhere(*this, key, "step");
  BOOST_TEST(step.wait().exit_code != 0);
  BOOST_TEST(job.finish().exited(exit_lost));
  BOOST_TEST(release.wait().exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(another_jobs_release_step_waits_for_every_borrower) {
  const std::string key = deploy.take();
  std::array<Job, 2> legs;
  std::vector<Step*> scripts;
  for (Job& leg : legs) {
    const std::string name = std::to_string(scripts.size());
    work.offer_to(leg.env);
    scripts.push_back(&leg.uses(root_action, deploy.with({{"key", key}, {"run", "$WORK " + name}})));
    scripts.back()->start();
    BOOST_TEST_REQUIRE(work.starts(name));
  }
  job.env["GITHUB_JOB"] = "unlock";
  Step& release = job.uses("release", {{"store", deploy.store}, {"key", key}});
  BOOST_TEST(release.run().exited(0));
  for (const char* name : {"0", "1"}) BOOST_TEST(!work.is_running(name), name);
  BOOST_TEST(release.outputs["released"] == "true");
  BOOST_TEST(deploy.is_free());
  for (Step* script : scripts) BOOST_TEST(script->wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_dead_borrower_delays_a_release_by_no_more_than_its_lease) {
  BOOST_TEST(deploy.start({"release", key_with_a_dead_borrower(deploy)}).wait(20s).exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_dead_borrower_delays_the_holder_after_an_unlock_by_no_more_than_its_lease) {
  key_with_a_dead_borrower(deploy);
  BOOST_TEST_REQUIRE(deploy.call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST(deploy.call({"run", "--timeout=20s", "deploy", "--", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(the_end_of_a_dead_borrowers_lease_does_not_end_the_reservation) {
  const std::string key = key_with_a_dead_borrower(deploy);
  BOOST_TEST(deploy.call({"run", "--timeout=6s", "deploy", "--", "true"}).exited(exit_busy));
  BOOST_TEST(deploy.call({"release", key}).exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_release_with_now_does_not_wait_for_the_job) {
  const std::string key = deploy.take();
  lock({{"key", key}});
  BOOST_TEST_REQUIRE(deploy.start({"release", "--now", key}).wait(20s).exited(0));
  BOOST_TEST(deploy.is_free());
  BOOST_TEST(job.finish().exited(exit_lost));
}

/// Has `job` release the lock `name` itself and then work on. Gives the step that does that work.
Step& release_and_work_on(Job& job, const Values& inputs, const std::string& how, const std::string& name) {
  const std::string release = R"("$HOLDFAST" release "$HOLDFAST_KEY"; )";
  const std::string work_on = "$WORK " + name + " & until [ -e done ]; do sleep 0.05; done; kill $!; wait";
  if (how == "script") return job.uses(root_action, merged(inputs, {{"run", release + work_on}}));

  Step& lock = job.uses(root_action, inputs);
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  Step& releasing = how == "action" ? job.uses("release", {{"key", lock.outputs["key"]}}) : job.runs(release);
  releasing.env["HOLDFAST_KEY"] = lock.outputs["key"];
  BOOST_TEST(releasing.run().exited(0));
  return job.runs(work_on);
}

BOOST_AUTO_TEST_CASE(a_job_that_releases_its_own_key_goes_on_and_has_lost_nothing) {
  // They run side by side, to share one wait.
  std::map<std::string, Job> jobs;
  std::map<std::string, Step*> steps;
  for (const std::string hold : {"own", "borrowed"}) {
    for (const std::string how : {"script", "cli", "action"}) {
      const std::string name = fmt::format("{}-{}", hold, how);
      BOOST_TEST_INFO_SCOPE(name);
      Job& each = jobs[name];
      each.env.insert({{"HOLDFAST", holdfast_binary()}, {"HOLDFAST_STORE", deploy.store}});
      work.offer_to(each.env);
      const Values term = hold == "own" ? Values{{"lease", "4s"}} : Values{{"key", deploy.acquire({name})}};
      steps[name] = &release_and_work_on(each, deploy.with(merged(term, {{"name", name}})), how, name);
      steps[name]->start();
      BOOST_TEST_REQUIRE(work.starts(name));
      BOOST_TEST(deploy.is_free(name));
    }
  }
  // A holder looks at the store at least every 5 s.
  const auto is_stopped = [&](const auto& entry) { return !work.is_running(entry.first); };
  BOOST_TEST(!eventually([&] { return std::ranges::any_of(steps, is_stopped); }, 6s));
  for (auto& [name, each] : jobs) {
    BOOST_TEST_INFO_SCOPE(name);
    each.workspace.write("done");
    BOOST_TEST(steps[name]->wait().exited(0));
    BOOST_TEST(each.finish().exited(0));
  }
}

BOOST_AUTO_TEST_CASE(under_both_a_dead_borrower_leaves_no_classic_half_in_the_next_holders_way,
                     *needs("minio")) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const DeployLock both(bucket.store_url() + "&protocol=both");
  key_with_a_dead_borrower(both);
  BOOST_TEST_REQUIRE(both.call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST(both.is_busy());
  BOOST_TEST(both.call({"run", "--timeout=20s", "deploy", "--", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(under_both_an_owner_that_ends_leaves_the_classic_half_to_its_borrower, *needs("minio")) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const DeployLock both(bucket.store_url() + "&protocol=both");
  const DeployLock classic(bucket.store_url() + "&protocol=classic");
  Contender owner(both, {"deploy"});
  Step& script = job.uses(
      root_action, both.with({{"key", owner.key()}, {"grace", "2s"}, {"run", "$WORK script stubborn"}}));
  script.start();
  BOOST_TEST_REQUIRE(work.starts("script"));
  BOOST_TEST(owner.finish().exited(0));
  BOOST_TEST(
      classic
          .call({"run", "--timeout=30s", "deploy", "--", "flock", "-sn", work.files / "script.alive", "true"})
          .exited(0));
  BOOST_TEST(script.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
