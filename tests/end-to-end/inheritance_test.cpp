// What passes from Holdfast's caller, through Holdfast, to the command: signals and descriptors.
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/descriptor_list.h"
#include "end-to-end/proxied_bucket.h"
#include "support/folder_store.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(inheritance, FolderStore)

/// `probe` must print the same under Holdfast as alone, when a shell starts both after `setup`.
void expect_same_as_alone(const LockClient& client, const std::string& setup, const Words& probe) {
  const Words caller{"bash", "-c", setup + R"(; exec "$@")", "bash"};
  const auto alone = run_process(concat(caller, probe));
  BOOST_TEST_REQUIRE(alone.exited(0));
  const auto held = run_process(concat(caller, client.command(concat({"run", "deploy", "--"}, probe))));
  BOOST_TEST(held.exited(0));
  BOOST_TEST(held.out == alone.out);
}

BOOST_AUTO_TEST_CASE(a_signal_ends_the_command_and_frees_the_lock) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    Contender holder(client, {"deploy"});
    BOOST_TEST_REQUIRE(holder.holds());
    holder.signal(signal);
    BOOST_TEST(holder.wait().exited(128 + signal));
    BOOST_TEST(client.finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(the_lock_is_renewed_while_the_command_cleans_up) {
  const auto* script = "trap 'echo cleaning; read -r line; exit 7' TERM; (echo up; exec sleep 100) & wait";
  Process holder(client.command({"run", short_lease_option, "deploy", "-c", script}),
                 {.keep_input_open = true});
  BOOST_TEST_REQUIRE(holder.prints("up"));
  holder.signal(SIGTERM);
  BOOST_TEST_REQUIRE(holder.prints("cleaning"));
  const auto past_the_lease = std::to_string((short_lease + 2s).count());
  BOOST_TEST(client.call({"run", "-w", past_the_lease, "deploy", "--", "true"}).exited(exit_busy));
  holder.close_input();
  BOOST_TEST(holder.wait().exited(7));
}

BOOST_AUTO_TEST_CASE(under_nohup_a_hangup_changes_nothing) {
  Process holder(concat({"nohup"}, client.command({"run", "deploy", "--", "cat"})),
                 {.keep_input_open = true});
  holder.send("before\n");
  BOOST_TEST_REQUIRE(holder.prints("before"));
  holder.signal(SIGHUP);
  holder.send("after\n");
  BOOST_TEST(holder.prints("after"));
  holder.close_input();
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(the_command_ignores_and_blocks_only_what_the_caller_did) {
  for (const char* setup : {":", "trap '' HUP PIPE INT"}) {
    expect_same_as_alone(client, setup, {"grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"});
  }
}

BOOST_AUTO_TEST_CASE(the_exit_code_survives_a_caller_that_ignores_sigchld) {
  const auto command = client.command({"run", "deploy", "-c", "exit 42"});
  BOOST_TEST(run_process(concat({"env", "--ignore-signal=CHLD"}, command)).exited(42));
}

BOOST_FIXTURE_TEST_CASE(the_command_gets_the_callers_descriptors_and_no_others, ProxiedBucket,
                        *needs("minio")) {
  expect_same_as_alone(direct, "exec 7</dev/null", {"sh", "-c", list_descriptors()});
}

BOOST_AUTO_TEST_CASE(a_closed_stderr_does_not_strand_the_lock) {
  // The report that the program is missing is written while the lock is held.
  const auto* into_closed_pipe = R"(exec 2> >(:); wait $!; exec "$@")";
  const auto command = client.command({"run", "deploy", "--", "no-such-program"});
  BOOST_TEST(run_process(concat({"bash", "-c", into_closed_pipe, "bash"}, command)).exited(127));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_script_with_windows_line_endings_is_explained) {
  folder.write("deploy.sh", "#!/bin/sh\r\necho ran\r\n");
  permissions(folder / "deploy.sh", std::filesystem::perms::owner_all);
  const auto result = client.call({"run", "deploy", "--", folder / "deploy.sh"});
  BOOST_TEST(result.exited(127));
  BOOST_TEST(mentions(result.err, "CRLF"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
