// A job that loses its lock is stopped, and nothing else is.
#include <csignal>

#include "support/fault_proxy.h"
#include "support/project_paths.h"
#include "support/sanitizers.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(job_loss, WorkingJob, *needs("node") * needs_own_processes())

const Values short_term{{"lease", "4s"}};

void unlock_by_force(const DeployLock& deploy) {
  BOOST_TEST_REQUIRE(deploy.call({"unlock", "deploy", "--force"}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_job_cut_off_from_the_store_stops_before_the_next_holder_and_spares_all_else,
                     *needs("minio")) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const DeployLock on_s3(bucket.store_url());
  FaultProxy proxy(bucket.endpoint());
  BOOST_TEST_REQUIRE(
      job.runs("($WORK daemon & until [ -e go ]; do sleep 0.05; done; $WORK its-child) &").run().exited(0));
  BOOST_TEST_REQUIRE(work.starts("daemon"));
  lock({{"store", bucket.store_url_via(proxy.url())}, {"lease", "4s"}});
  job.workspace.write("go");
  BOOST_TEST_REQUIRE(work.starts("its-child"));
  const Step& other_lock = lock({{"name", "database"}});

  Job neighbour;
  work.offer_to(neighbour.env);
  BOOST_TEST_REQUIRE(neighbour.uses(root_action, on_s3.with({{"name", "other"}})).run().exited(0));
  neighbour.runs("$WORK neighbour").start();
  BOOST_TEST_REQUIRE(work.starts("neighbour"));

  BOOST_TEST_REQUIRE(job.runs("setsid $WORK orphan &").run().exited(0));
  const Words its_own{"orphan", "child", "stubborn", "bare"};
  Step& step =
      start("$WORK child & $WORK stubborn stubborn & env -i $WORK bare stubborn; touch went-on", its_own);
  proxy.answer(any_request(), {.status = 503}, FaultProxy::always);
  on_s3.take();
  for (const auto& name : its_own) {
    BOOST_TEST(!work.is_running(name), name);
    BOOST_TEST(work.times_asked(name) == 1U, name);
  }
  const Finished stopped = step.wait();
  BOOST_TEST(stopped.exited(128 + SIGTERM));
  BOOST_TEST(mentions(stopped.out, "Holdfast stopped this step"));
  BOOST_TEST(!job.workspace.has("went-on"));
  BOOST_TEST(process_alive(other_lock.keeper_pid()));

  proxy.recover();
  const Finished post = job.finish();
  BOOST_TEST(post.exited(exit_lost));
  BOOST_TEST(mentions(post.out, "if-lost: continue"));
  BOOST_TEST(deploy.is_free("database"));
  for (const char* name : {"daemon", "its-child", "neighbour"})
    BOOST_TEST((work.is_running(name) && work.times_asked(name) == 0U), name);
  BOOST_TEST(process_alive(job.worker.pid()));
  BOOST_TEST(neighbour.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(an_eviction_stops_the_step_and_a_step_that_always_runs_still_does) {
  for (const bool by_key : {false, true}) {
    const std::string name = by_key ? "borrower" : "holder";
    lock(by_key ? Values{{"key", deploy.acquire({"--expires=10s", "deploy"})}} : Values{{"lease", "10s"}});
    Step& step = start("$WORK " + name + " stubborn", {name});
    unlock_by_force(deploy);
    BOOST_TEST(step.wait().exited(128 + SIGTERM));
    // It starts while the stubborn child is still being stopped, and outlasts that.
    Step& tidying =
        start("$WORK tidy-" + name + " & until [ -e done ]; do sleep 0.05; done; rm done", {"tidy-" + name});
    BOOST_TEST(eventually([&] { return !work.is_running(name); }));
    BOOST_TEST(work.is_running("tidy-" + name));
    job.workspace.write("done");
    BOOST_TEST(tidying.wait().exited(0));
    BOOST_TEST(job.finish().exited(exit_lost));
    BOOST_TEST(deploy.is_free());
  }
}

BOOST_AUTO_TEST_CASE(a_loss_between_steps_stops_the_next_one) {
  lock(short_term);
  unlock_by_force(deploy);
  deploy.take();
  BOOST_TEST(job.runs("sleep 5").run().exited(128 + SIGKILL));
  BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
  BOOST_TEST(job.finish().exited(exit_lost));
}

constexpr const char* step_that_exits_0 = "trap 'exit 0' TERM; $WORK child & wait";

BOOST_AUTO_TEST_CASE(a_step_that_catches_the_signal_and_exits_0_still_fails) {
  lock(short_term);
  Step& step = start(step_that_exits_0, {"child"});
  unlock_by_force(deploy);
  BOOST_TEST(step.wait(10s).exited(1));
  BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
}

BOOST_AUTO_TEST_CASE(on_another_runner_the_step_after_one_that_exits_0_is_stopped_too) {
  job.command_folder = "workflow";
  lock(short_term);
  Step& step = start(step_that_exits_0, {"child"});
  unlock_by_force(deploy);
  BOOST_TEST(step.wait(10s).exited(0));
  BOOST_TEST(job.runs("sleep 5").run().exited(128 + SIGKILL));
  BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
}

BOOST_AUTO_TEST_CASE(a_step_that_drops_its_environment_is_stopped) {
  lock(short_term);
  start("exec env -i $WORK step", {"step"});
  unlock_by_force(deploy);
  deploy.take();
  BOOST_TEST(!work.is_running("step"));
}

BOOST_AUTO_TEST_CASE(the_job_stops_on_time_although_its_keeper_is_frozen_or_killed) {
  for (const int signal : {SIGSTOP, SIGKILL}) {
    const std::string name = std::to_string(signal);
    const Step& locked = lock(short_term);
    start("$WORK " + name + " stubborn", {name});
    kill(locked.keeper_pid(), signal);
    const std::string key = deploy.take();
    BOOST_TEST(!work.is_running(name));
    if (signal == SIGSTOP) kill(locked.keeper_pid(), SIGCONT);
    BOOST_TEST(job.finish().exited(exit_lost));
    deploy.release(key);
  }
}

BOOST_AUTO_TEST_CASE(post_fails_if_the_job_was_stopped_although_its_dead_keepers_hold_still_stands) {
  const std::string key = deploy.take();
  const Step& locked = lock(merged(short_term, {{"key", key}}));
  start("$WORK step; true", {"step"});
  kill(locked.keeper_pid(), SIGKILL);
  BOOST_TEST_REQUIRE(eventually([&] { return !work.is_running("step"); }));
  BOOST_TEST(job.finish().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_guard_that_was_killed_is_replaced) {
  kill(lock(short_term).guard_pid(), SIGKILL);
  start("$WORK step stubborn", {"step"});
  unlock_by_force(deploy);
  deploy.take();
  BOOST_TEST(!work.is_running("step"));
}

BOOST_AUTO_TEST_CASE(a_step_that_outlives_its_runner_stops_before_the_next_holder) {
  lock(short_term);
  start("$WORK step stubborn", {"step"});
  kill(job.worker.pid(), SIGKILL);
  deploy.take();
  BOOST_TEST(!work.is_running("step"));
}

BOOST_AUTO_TEST_CASE(a_later_lock_steps_script_is_stopped_and_that_step_gives_up_its_own_lock) {
  job.command_folder = "workflow";
  lock(short_term);
  Step& inner = job.uses(root_action, deploy.with({{"name", "database"}, {"run", "$WORK script; true"}}));
  inner.start();
  BOOST_TEST_REQUIRE(work.starts("script"));
  unlock_by_force(deploy);
  BOOST_TEST(inner.wait(10s).exited(128 + SIGTERM));
  BOOST_TEST(deploy.is_free("database"));
  BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
}

BOOST_AUTO_TEST_CASE(a_stopped_script_that_exits_0_fails_its_step_and_is_no_success_to_share) {
  for (const std::string action : {root_action, "run-once"}) {
    BOOST_TEST_INFO_SCOPE(action);
    lock(short_term);
    Values inputs{{"store", deploy.store}, {"run", "trap 'exit 0' TERM; $WORK in-" + action + " & wait"}};
    inputs[action == root_action ? "name" : "key"] = "build";
    Step& inner = job.uses(action, inputs);
    inner.start();
    BOOST_TEST_REQUIRE(work.starts("in-" + action));
    unlock_by_force(deploy);
    const Finished stopped = inner.wait(10s);
    BOOST_TEST(stopped.exit_code != 0);
    BOOST_TEST(mentions(stopped.out, "Holdfast stopped this step"));
    BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
    BOOST_TEST(job.finish().exited(exit_lost));
  }
  BOOST_TEST(deploy.call({"once", "build", "--", "echo", "again"}).out == "again\n");
}

BOOST_AUTO_TEST_CASE(a_command_under_its_own_lock_is_asked_once_and_that_lock_is_released) {
  job.env["HOLDFAST"] = holdfast_binary();
  job.env["HOLDFAST_STORE"] = deploy.store;
  lock({{"lease", "10s"}});
  start("$HOLDFAST run --expires 1h database -- $WORK command stubborn; true", {"command"});
  unlock_by_force(deploy);
  BOOST_TEST(deploy.gets_soon("database"));
  BOOST_TEST(!work.is_running("command"));
  BOOST_TEST(work.times_asked("command") == 1U);
}

BOOST_AUTO_TEST_CASE(a_hard_end_stops_the_job) {
  lock({{"lease", "1m"}, {"expires", "4s"}});
  start("$WORK step stubborn", {"step"});
  deploy.take();
  BOOST_TEST(!work.is_running("step"));
  const Finished post = job.finish();
  BOOST_TEST(post.exited(exit_lost));
  BOOST_TEST(mentions(post.out, "`expires`"));
}

BOOST_AUTO_TEST_CASE(with_if_lost_continue_the_job_goes_on_and_post_fails_it) {
  lock({{"lease", "4s"}, {"if-lost", "continue"}});
  start("$WORK step", {"step"});
  unlock_by_force(deploy);
  deploy.take();
  BOOST_TEST(work.is_running("step"));
  BOOST_TEST(job.finish().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(in_a_job_container_the_step_is_stopped) {
  const Process container(
      {"unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "tail", "-f", "/dev/null"});
  const auto id = std::to_string(container.pid());
  std::string first;
  BOOST_TEST_REQUIRE(eventually([&] {
    first = trim(read_file("/proc/" + id + "/task/" + id + "/children"));
    return !first.empty() && read_file("/proc/" + first + "/comm") == "tail\n";
  }));
  job.container = {"nsenter", "--pid", "--mount", "--target", first};
  job.env["RUNNER_TRACKING_ID"] = std::nullopt;
  BOOST_TEST_REQUIRE(job.runs("$WORK daemon &").run().exited(0));
  lock(short_term);
  Step& step = start("$WORK child stubborn", {"daemon", "child"});
  unlock_by_force(deploy);
  deploy.take();
  BOOST_TEST_REQUIRE(!work.is_running("child"));
  BOOST_TEST(step.wait().exit_code != 0);
  BOOST_TEST(job.runs("sleep 0.3").run().exited(0));
  BOOST_TEST(job.finish().exited(exit_lost));
  BOOST_TEST(work.is_running("daemon"));
}

BOOST_AUTO_TEST_CASE(where_the_jobs_processes_cannot_be_seen_the_grant_says_so) {
  // /proc is then that of another namespace.
  job.container = {"env", no_leak_check, "unshare", "--pid", "--fork"};
  const Finished main = job.uses(root_action, deploy.with()).run();
  BOOST_TEST(main.exited(0));
  BOOST_TEST(mentions(main.out, "::warning::Holdfast cannot see this job's processes"));
  BOOST_TEST(mentions(main.out, "`run`"));
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
