// When Holdfast itself stops a script or a step: who gets TERM, and how long it is until KILL.
#include <csignal>

#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(job_grace, WorkingJob, *needs("node") * needs_own_processes())

constexpr const char* tool_with_provider = "$WORK provider & exec $WORK tool stubborn";
const Values one_second_of_grace{{"lease", "4s"}, {"grace", "1s"}};

/// Well past a grace of 1 s, and well short of the default.
constexpr auto before_the_default_grace = 6s;

void start_script(Step& script, const JobWork& work) {
  script.start();
  for (const char* name : {"tool", "provider"}) BOOST_TEST_REQUIRE(work.starts(name), name);
}

void evict_until_asked(const WorkingJob& scene, const std::string& name = "deploy") {
  BOOST_TEST_REQUIRE(scene.deploy.call({"unlock", name, "--force"}).exited(0));
  BOOST_TEST_REQUIRE(eventually([&] { return scene.work.times_asked("tool") > 0; }));
}

/// The tool outlasts its TERM, so its provider is never asked, and KILL takes both.
void expect_both_killed_soon(const JobWork& work) {
  BOOST_TEST(eventually([&] { return !work.is_running("tool") && !work.is_running("provider"); },
                        before_the_default_grace));
  BOOST_TEST(work.times_asked("tool") == 1U);
  BOOST_TEST(work.times_asked("provider") == 0U);
}

BOOST_AUTO_TEST_CASE(an_evicted_script_is_asked_alone_and_killed_after_the_grace) {
  Step& script =
      job.uses(root_action, deploy.with(merged(one_second_of_grace, {{"run", tool_with_provider}})));
  start_script(script, work);
  evict_until_asked(*this);
  expect_both_killed_soon(work);
  BOOST_TEST(script.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(an_evicted_run_once_script_is_asked_alone_and_killed_after_the_grace) {
  Step& script = job.uses(
      "run-once", {{"store", deploy.store}, {"key", "build"}, {"grace", "1s"}, {"run", tool_with_provider}});
  start_script(script, work);
  evict_until_asked(*this, "build (run-once)");
  expect_both_killed_soon(work);
  BOOST_TEST(script.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(an_evicted_step_is_asked_alone_and_killed_after_the_grace) {
  lock(one_second_of_grace);
  Step& step = start(tool_with_provider, {"tool", "provider"});
  evict_until_asked(*this);
  expect_both_killed_soon(work);
  BOOST_TEST(step.wait().exit_code != 0);
  BOOST_TEST(job.finish().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(what_a_cancelled_step_left_is_asked_from_the_top_and_killed_after_the_grace) {
  Step& locked = lock(one_second_of_grace);
  start(std::string("trap 'exit 1' INT; (") + tool_with_provider + ") & wait", {"tool", "provider"}).cancel();
  const auto before = std::chrono::steady_clock::now();
  BOOST_TEST(locked.run_stage("post").exited(0));
  BOOST_TEST((std::chrono::steady_clock::now() - before < before_the_default_grace));
  expect_both_killed_soon(work);
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_script_that_a_cancel_did_not_reach_is_asked_alone_by_post) {
  Step& script =
      job.uses(root_action, deploy.with(merged(one_second_of_grace, {{"run", tool_with_provider}})));
  start_script(script, work);
  script.move_on();
  job.status = "cancelled";
  BOOST_TEST(job.finish().exited(0));
  expect_both_killed_soon(work);
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(an_evicted_job_keeps_its_lock_past_its_lease_while_a_step_tidies_up) {
  lock({{"lease", "4s"}});
  start(tool_with_provider, {"tool", "provider"});
  evict_until_asked(*this);
  BOOST_TEST(deploy.call({"run", "--timeout=6s", "deploy", "--", "true"}).exited(exit_busy));
  BOOST_TEST(work.is_running("tool"));
  BOOST_TEST(work.times_asked("provider") == 0U);
}

BOOST_AUTO_TEST_CASE(it_does_not_put_off_a_jobs_hard_end) {
  lock({{"lease", "1m"}, {"expires", "6s"}, {"grace", "1h"}});
  start(tool_with_provider, {"tool", "provider"});
  deploy.take();
  for (const char* name : {"tool", "provider"}) BOOST_TEST(!work.is_running(name), name);
  BOOST_TEST(job.finish().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(it_ends_with_a_lease_that_is_no_longer_renewed) {
  const Step& locked = lock({{"lease", "4s"}, {"grace", "1h"}});
  start(tool_with_provider, {"tool", "provider"});
  evict_until_asked(*this);
  kill(locked.keeper_pid(), SIGSTOP);
  deploy.take();
  for (const char* name : {"tool", "provider"}) BOOST_TEST(!work.is_running(name), name);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
