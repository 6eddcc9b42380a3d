// Every command reports a loss if there was one, and only then.
#include <boost/test/unit_test.hpp>

#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(verdicts, ToolsUnderLock, *needs("perl"))

/// With `-q`, only a warning is printed.
void expect_release_to_warn(const LockClient& client, const std::string& key) {
  const Finished result = client.call({"release", "-q", key});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(mentions(result.err, "deploy"));
}

BOOST_AUTO_TEST_CASE(run_reports_an_unlock_that_came_just_before_the_command_ended) {
  for (const bool taken_since : {false, true}) {
    Contender holder(client, {"deploy"});
    BOOST_TEST_REQUIRE(holder.holds());
    BOOST_TEST_REQUIRE(client.call({"unlock", "deploy", "--force", "--now"}).exited(0));
    if (taken_since) client.acquire({"deploy"});
    BOOST_TEST(holder.finish().exited(exit_lost));
    BOOST_TEST(client.try_lock("deploy").exited(taken_since ? exit_busy : 0));
  }
}

BOOST_AUTO_TEST_CASE(run_reports_the_loss_of_one_of_several_names_and_releases_the_rest) {
  Contender holder(client, {"cache", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST_REQUIRE(client.call({"unlock", "deploy", "--force", "--now"}).exited(0));
  BOOST_TEST(holder.finish().exited(exit_lost));
  BOOST_TEST(client.finds_free("cache"));
}

BOOST_AUTO_TEST_CASE(a_winner_that_was_unlocked_reports_it_and_shares_no_success) {
  Process& winner = start(client.command({"once", "build", "--", tools.files / "tool", "tool"}), {"tool"});
  BOOST_TEST_REQUIRE(client.call({"unlock", "build (run-once)", "--force", "--now"}).exited(0));
  tools.finish("tool");
  BOOST_TEST(winner.wait().exited(exit_lost));
  BOOST_TEST(client.call({"once", "build", "--", "echo", "again"}).out == "again\n");
}

BOOST_AUTO_TEST_CASE(releasing_what_ran_out_fails_once_if_another_job_has_had_the_lock) {
  const std::string key = client.acquire({"--expires=1s", "deploy"});
  BOOST_TEST_REQUIRE(client.gets_soon("deploy"));
  BOOST_TEST(client.call({"release", key}).exited(exit_lost));
  expect_release_to_warn(client, key);
}

BOOST_AUTO_TEST_CASE(releasing_what_ran_out_fails_and_leaves_the_new_holder_alone) {
  const std::string key = client.acquire({"--expires=1s", "deploy"});
  client.acquire({"deploy"});
  BOOST_TEST(client.call({"release", key}).exited(exit_lost));
  BOOST_TEST(client.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(releasing_what_ran_out_only_warns_if_nobody_came) {
  const std::string key = client.acquire({"--expires=1s", "deploy"});
  BOOST_TEST_REQUIRE(eventually([&] { return contains(client.call({"status", "deploy"}).out, "free"); }));
  expect_release_to_warn(client, key);
}

BOOST_AUTO_TEST_CASE(a_second_release_only_warns_whoever_has_the_lock_now) {
  const std::string key = client.acquire({"deploy"});
  BOOST_TEST_REQUIRE(client.call({"release", key}).exited(0));
  client.acquire({"deploy"});
  expect_release_to_warn(client, key);
  BOOST_TEST(client.finds_busy("deploy"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
