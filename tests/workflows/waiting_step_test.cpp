// A lock step that finds its lock busy, and the ways in which its wait can end.
#include <csignal>

#include "support/needs.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

struct BusyLock : LocalLock {
  Process& start_waiting(Step& step) const {
    Process& main = step.start();
    BOOST_TEST_REQUIRE(main.prints("the rival"));
    BOOST_TEST_REQUIRE(eventually([&] { return deploy.lists_the_job(); }));
    return main;
  }

  void post_leaves_only_the_rival() {
    BOOST_TEST(job.finish().exited(0));
    BOOST_TEST(!deploy.lists_the_job());
    BOOST_TEST(deploy.is_busy());
  }

  std::string rivals_key = deploy.take();
};

BOOST_FIXTURE_TEST_SUITE(waiting_step, BusyLock, *needs("node"))

BOOST_AUTO_TEST_CASE(the_summary_says_whom_the_job_waited_for) {
  Step& lock = job.uses(root_action, deploy.with());
  start_waiting(lock);
  deploy.release(rivals_key);
  BOOST_TEST(lock.wait().exited(0));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(occurrences(job.summary, "<table>") == 1);
  for (const char* part : {"deploy", "Waited", "the rival", "Held", "released"})
    BOOST_TEST(mentions(job.summary, part));
}

BOOST_AUTO_TEST_CASE(a_timeout_fails_the_step_and_leaves_no_waiter) {
  Step& lock = job.uses(root_action, deploy.with({{"timeout", "1s"}}));
  const Finished main = lock.run();
  BOOST_TEST(main.exited(exit_busy));
  BOOST_TEST(mentions(main.out, "::error::"));
  BOOST_TEST(lock.outputs["acquired"] == "false");
  BOOST_TEST(std::stoi(lock.outputs["waited-seconds"]) >= 1);
  post_leaves_only_the_rival();
}

BOOST_AUTO_TEST_CASE(if_busy_skip_ends_the_step_green) {
  Step& lock =
      job.uses(root_action, deploy.with({{"timeout", "0"}, {"if-busy", "skip"}, {"run", "touch ran"}}));
  const Finished main = lock.run();
  BOOST_TEST(main.exited(0));
  BOOST_TEST(omits(main.out, "::error::"));
  BOOST_TEST(lock.outputs["acquired"] == "false");
  BOOST_TEST(!lock.outputs.contains("key"));
  BOOST_TEST(!job.workspace.has("ran"));
  post_leaves_only_the_rival();
}

BOOST_AUTO_TEST_CASE(a_cancelled_wait_leaves_no_waiter) {
  for (const char* action : {root_action, "acquire"}) {
    Step& lock = job.uses(action, deploy.with());
    start_waiting(lock);
    BOOST_TEST(lock.cancel().exited(128 + SIGINT));
    BOOST_TEST(!deploy.lists_the_job());
    post_leaves_only_the_rival();
  }
}

BOOST_AUTO_TEST_CASE(a_killed_main_leaves_no_waiter) {
  for (const char* action : {root_action, "acquire"}) {
    Step& lock = job.uses(action, deploy.with());
    start_waiting(lock).signal(SIGKILL);
    lock.wait();
    BOOST_TEST(eventually([&] { return !deploy.lists_the_job(); }));
    post_leaves_only_the_rival();
    BOOST_TEST(eventually([&] { return !process_alive(lock.keeper_pid()); }));
  }
}

BOOST_AUTO_TEST_CASE(post_ends_a_keeper_that_gave_up_its_wait_before_the_runner_read_the_state) {
  Step& lock = job.uses(root_action, deploy.with());
  Process& main = start_waiting(lock);
  lock.move_on();
  main.signal(SIGKILL);
  // The keeper closes the step's output after it has saved the state for the last time.
  const std::string output = "/proc/" + std::to_string(lock.keeper_pid()) + "/fd/1";
  BOOST_TEST_REQUIRE(eventually([&] { return std::filesystem::read_symlink(output) == "/dev/null"; }));
  lock.wait();
  post_leaves_only_the_rival();
  BOOST_TEST(eventually([&] { return !process_alive(lock.keeper_pid()); }));
}

BOOST_AUTO_TEST_CASE(post_removes_the_waiter_of_a_killed_keeper) {
  Step& lock = job.uses("acquire", deploy.with());
  start_waiting(lock);
  lock.move_on();
  kill(lock.keeper_pid(), SIGKILL);
  const Finished main = lock.wait();
  BOOST_TEST(main.exited(70));
  BOOST_TEST(mentions(main.out, "was killed"));
  BOOST_TEST(deploy.lists_the_job());
  post_leaves_only_the_rival();
}

BOOST_AUTO_TEST_CASE(post_ends_the_wait_of_a_main_that_outlived_its_step) {
  for (const char* action : {root_action, "acquire"}) {
    Step& lock = job.uses(action, deploy.with());
    Process& main = start_waiting(lock);
    lock.move_on();
    post_leaves_only_the_rival();
    BOOST_TEST(main.wait().exit_code != 0);
  }
}

BOOST_AUTO_TEST_CASE(post_releases_what_main_won_after_its_step) {
  for (const char* action : {root_action, "acquire"}) {
    Step& lock = job.uses(action, deploy.with());
    Process& main = start_waiting(lock);
    lock.move_on();
    deploy.release(rivals_key);
    BOOST_TEST(main.wait().exited(0));
    BOOST_TEST(job.finish().exited(0));
    BOOST_TEST_REQUIRE(deploy.is_free());
    rivals_key = deploy.take();
  }
}

BOOST_FIXTURE_TEST_CASE(a_holders_context_is_neither_obeyed_nor_rendered, LocalLock) {
  deploy.take(
      "::set-output name=a::1\n::add-mask::x\r ::stop-commands::t ##[group] ![x](y) <img src=z> 100%0A");
  const Finished main = job.uses(root_action, deploy.with({{"timeout", "1s"}})).run();
  BOOST_TEST(mentions(main.out, "stop-commands"));
  BOOST_TEST(mentions(main.out, "100%250A"));
  BOOST_TEST(obeyed_commands(main.out + main.err) == "");
  BOOST_TEST(mentions(job.summary, "stop-commands"));
  for (const char* markup : {"![", "<img", "\n::", "\r"}) BOOST_TEST(omits(job.summary, markup));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
