// What `expires` means for a job, and how long `acquire` holds without it.
#include <csignal>
#include <nlohmann/json.hpp>

#include "lock/key.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(job_expires, WorkingJob, *needs("node") * needs_own_processes())

BOOST_AUTO_TEST_CASE(a_live_job_keeps_its_lock_past_expires) {
  lock({{"expires", "3s"}});
  start("$WORK step", {"step"});
  BOOST_TEST(deploy.call({"run", "--timeout=5s", "deploy", "--", "true"}).exited(exit_busy));
  BOOST_TEST(work.is_running("step"));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(it_is_how_long_the_lock_stands_after_the_runner_dies) {
  const Step& locked = lock({{"expires", "1h"}});
  kill(locked.keeper_pid(), SIGKILL);
  const Key key = parse_keys(locked.outputs.at("key")).at(0);
  BOOST_TEST((abs(key.expires - key.created - 1h) < 5s));
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(it_runs_out_when_the_job_asks_again_and_that_is_no_loss) {
  const auto before = std::chrono::steady_clock::now();
  lock({{"expires", "3s"}});
  BOOST_TEST(start("$WORK server &", {"server"}).wait().exited(0));
  lock({{"timeout", "20s"}});
  BOOST_TEST((std::chrono::steady_clock::now() - before >= 3s));
  BOOST_TEST(job.runs("sleep 3").run().exited(0));
  BOOST_TEST(work.is_running("server"));
  BOOST_TEST(deploy.is_busy());
  const Finished post = job.finish();
  BOOST_TEST(post.exited(0));
  BOOST_TEST(omits(post.out, "::"));
  BOOST_TEST(deploy.is_free());
}

BOOST_AUTO_TEST_CASE(a_job_that_asks_too_soon_keeps_its_lock_and_later_needs_only_one_try) {
  lock({{"expires", "4s"}});
  BOOST_TEST(lock({{"timeout", "0s"}, {"if-busy", "skip"}}).outputs["acquired"] == "false");
  BOOST_TEST(deploy.call({"run", "--timeout=5s", "deploy", "--", "true"}).exited(exit_busy));
  lock({{"timeout", "0s"}});
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_script_step_does_not_take_the_lock_from_the_rest_of_the_job) {
  lock({{"expires", "2s"}});
  const Finished script = job.uses(root_action, deploy.with({{"run", "true"}, {"timeout", "20s"}})).run();
  BOOST_TEST(mentions(script.out, "already holds"));
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(asking_for_a_second_slot_does_not_give_up_the_first) {
  const Values two_slots{{"slots", "2"}, {"expires", "2s"}};
  deploy.acquire({"--slots=2", "deploy"});
  lock(two_slots);
  BOOST_TEST(
      job.uses(root_action, deploy.with(merged(two_slots, {{"timeout", "3s"}}))).run().exited(exit_busy));
  BOOST_TEST(deploy.lists_the_job());
}

BOOST_AUTO_TEST_CASE(acquire_holds_for_as_long_as_a_job_can_run_and_waits_15_minutes) {
  Step& acquire = job.uses("acquire", deploy.with());
  BOOST_TEST_REQUIRE(acquire.run().exited(0));
  const Key key = parse_keys(acquire.outputs.at("key")).at(0);
  BOOST_TEST((abs(key.expires - key.created - 6h) < 5s));

  Job later;
  BOOST_TEST_REQUIRE(later.uses("acquire", deploy.with()).start().prints("Waiting"));
  const auto waiter = nlohmann::json::parse(deploy.record()).at("waiters").at(0);
  const std::chrono::milliseconds waits(waiter.at("gives_up").get<std::int64_t>() -
                                        waiter.at("since").get<std::int64_t>());
  BOOST_TEST((abs(waits - 15min) < 10s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
