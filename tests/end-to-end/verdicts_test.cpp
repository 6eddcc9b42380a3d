// Every command reports a loss if there was one, and only then.
#include <boost/test/unit_test.hpp>

#include <set>

#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/sanitizers.h"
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

BOOST_AUTO_TEST_CASE(a_short_hold_reports_that_its_record_was_deleted_and_another_had_the_lock) {
  const std::string line =
      R"(rm -r "$1"/*; env -u HOLDFAST_HELD "$0" run --store "file://$1" deploy -- true)";
  BOOST_TEST(client.call({"run", "deploy", "--", "sh", "-c", line, holdfast_binary(), url.substr(7)})
                 .exited(exit_lost));
}

Need needs_only_its_own_threads() { return {!under_sanitizer, "a sanitizer starts threads of its own"}; }

BOOST_AUTO_TEST_CASE(the_limit_on_processes_is_reported_and_leaves_the_lock_free,
                     *needs_other_users() * needs_only_its_own_threads()) {
  // A user who has no other process, since the limit counts them all.
  const std::string user = std::to_string(3'000'000 + getpid());
  const ScratchDir own;
  copy_file(holdfast_binary(), own / "holdfast");
  permissions(own.path(), std::filesystem::perms::all);
  const LockClient store("file://" + (own / "locks").string());
  for (const char* limit : {"--nproc=1", "--nproc=2", "--nproc=3"}) {
    BOOST_TEST_INFO_SCOPE(limit);
    Words command = store.command({"run", "deploy", "--", "true"});
    command.front() = own / "holdfast";
    const Finished result = run_process(concat({"setpriv", "--reuid=" + user, "prlimit", limit}, command));
    BOOST_TEST(result.exited(exit_unusable));
    BOOST_TEST(mentions(result.err, "ulimit -u"));
    BOOST_TEST(mentions(store.call({"status", "deploy"}).out, "free"));
  }
}

BOOST_AUTO_TEST_CASE(a_limit_on_open_files_strands_no_lock,
                     *Need(!under_sanitizer, "a sanitizer opens a pipe to check an object's type")) {
  std::set<int> codes;
  for (int limit = 10; limit <= 32; ++limit) {
    BOOST_TEST_INFO_SCOPE(limit);
    const Finished result = run_process(concat({"prlimit", "--nofile=" + std::to_string(limit)},
                                               client.command({"run", "deploy", "--", "true"})));
    BOOST_TEST_REQUIRE(client.finds_free("deploy"));
    if (!result.exited(0)) BOOST_TEST(mentions(result.err, "ulimit -n"));
    codes.insert(result.exit_code);
  }
  BOOST_TEST((codes == std::set{0, exit_unusable}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
