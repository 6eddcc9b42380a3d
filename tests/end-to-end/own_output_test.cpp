// No closed, full, broken or unread stream strands a lock, or loses Holdfast's own output in silence.
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/odd_streams.h"
#include "end-to-end/tools_under_lock.h"
#include "support/minio.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(own_output, ToolsUnderLock, *needs("perl"))

/// More than a pipe holds.
const Words large_output{"head", "-c", "100000", "/dev/zero"};

void expect_failure_with_message(const Words& command) {
  const Finished result = run_process(command);
  BOOST_TEST(result.exit_code != 0);
  BOOST_TEST(mentions(result.err, "holdfast:"));
}

/// What a later caller is given, who waits only a moment for the winner.
Finished replay_of(const LockClient& client, const std::string& key) {
  return client.call({"once", "--timeout=10s", key, "--", "echo", "ran again"});
}

BOOST_AUTO_TEST_CASE(run_works_with_its_log_closed_or_full) {
  for (const std::string streams : {">&- 2>&-", "<&- >&- 2>&-", "2>&-", "2>/dev/full"}) {
    BOOST_TEST_INFO_SCOPE(streams);
    const Words command =
        client.command({"run", short_lease_option, "deploy", "--", "touch", tools.files / "ran"});
    BOOST_TEST(run_process(redirected(streams, command)).exited(0));
    BOOST_TEST(remove(tools.files / "ran"));
    BOOST_TEST(client.finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(acquire_holds_nothing_if_it_cannot_print_the_key) {
  for (const std::string streams : {">&-", "<&- >&-", ">/dev/full"}) {
    BOOST_TEST_INFO_SCOPE(streams);
    const FolderStore fresh;
    expect_failure_with_message(redirected(streams, fresh.client.command({"acquire", "-q", "deploy"})));
    BOOST_TEST(fresh.client.finds_free("deploy"));
  }
  const Words acquire = client.command({"acquire", "deploy"});
  for (const Words& command : {with_broken_pipe(1, acquire), redirected("<&- >&- 2>&-", acquire)}) {
    BOOST_TEST(run_process(command).exit_code != 0);
    BOOST_TEST_REQUIRE(client.finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(a_winner_that_cannot_print_publishes_its_result_and_fails) {
  for (const std::string streams : {">/dev/full", ">&-"}) {
    BOOST_TEST_INFO_SCOPE(streams);
    const FolderStore fresh;
    const Words once =
        redirected(streams, fresh.client.command({"once", "-q", "build", "--", "echo", "built"}));
    expect_failure_with_message(once);
    const Finished later = replay_of(fresh.client, "build");
    BOOST_TEST(later.exited(0));
    BOOST_TEST(later.out == "built\n");
  }
}

BOOST_AUTO_TEST_CASE(a_replay_that_cannot_print_fails) {
  const Words once = client.command({"once", "-q", "build", "--", "echo", "built"});
  BOOST_TEST_REQUIRE(run_process(once).exited(0));
  for (const std::string streams : {">/dev/full", ">&-"}) {
    BOOST_TEST_INFO_SCOPE(streams);
    expect_failure_with_message(redirected(streams, once));
  }
}

BOOST_AUTO_TEST_CASE(a_winner_whose_output_nobody_reads_publishes_and_releases_and_term_ends_it) {
  const UnreadPipe pipe;
  Process winner(
      redirected(">" + pipe.path(), client.command(concat({"once", "build", "--"}, large_output))));
  BOOST_TEST_REQUIRE(pipe.fills_up());
  const Finished later = replay_of(client, "build");
  BOOST_TEST(later.exit_code == 0, later.err);
  BOOST_TEST(later.out.size() == 100000U);
  BOOST_TEST(client.call({"run", "--timeout=10s", "build (run-once)", "--", "true"}).exited(0));
  BOOST_TEST_REQUIRE(winner.running());
  winner.signal(SIGTERM);
  const Finished result = winner.wait(a_generous_moment);
  BOOST_TEST(result.exited(128 + SIGTERM));
  BOOST_TEST(mentions(result.err, "Dropped the rest of the output"));
}

BOOST_AUTO_TEST_CASE(term_ends_a_replay_that_nobody_reads) {
  const Words once = client.command(concat({"once", "build", "--"}, large_output));
  BOOST_TEST_REQUIRE(run_process(once).exit_code == 0);
  const UnreadPipe pipe;
  Process replay(redirected(">" + pipe.path(), once));
  BOOST_TEST_REQUIRE(pipe.fills_up());
  replay.signal(SIGTERM);
  BOOST_TEST(replay.wait(a_generous_moment).exited(128 + SIGTERM));
}

BOOST_AUTO_TEST_CASE(a_log_that_nobody_reads_holds_up_neither_renewals_nor_signals, *needs("minio")) {
  // On S3, unlike in a folder, each renewal is logged.
  const TestBucket bucket = Minio::shared().new_bucket();
  const LockClient s3(bucket.store_url());
  const UnreadPipe log;
  const Words command = s3.command({"run", "-v", short_lease_option, "deploy", "-c", "exec $TOOL tool"});
  Process& holder = start(redirected("2>" + log.path(), command), {"tool"});
  log.fill();
  BOOST_TEST(s3.call({"run", "--timeout=7s", "deploy", "--", "true"}).exited(exit_busy));
  holder.signal(SIGUSR1);
  BOOST_TEST(tools.gets("tool", SIGUSR1));
  BOOST_TEST(tools.signals("tool") == Signals{SIGUSR1});
  log.drain();
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(a_report_that_cannot_be_printed_is_a_failure) {
  client.acquire({"deploy"});
  for (const Words& command :
       {client.command({"status"}), client.command({"status", "deploy", "--json"}), client.command({"check"}),
        Words{holdfast_binary(), "--help"}, Words{holdfast_binary(), "run", "--help"},
        Words{holdfast_binary(), "--version"}}) {
    BOOST_TEST_INFO_SCOPE(command.at(1) + " " + command.back());
    BOOST_TEST_REQUIRE(run_process(command).exited(0));
    BOOST_TEST(run_process(redirected(">/dev/full", command)).exit_code != 0);
  }
}

BOOST_AUTO_TEST_CASE(a_failed_winner_says_that_it_could_not_print) {
  const Finished result = run_process(
      redirected(">/dev/full", client.command({"once", "build", "--", "sh", "-c", "echo x; exit 3"})));
  BOOST_TEST(result.exited(3));
  BOOST_TEST(mentions(result.err, "Could not write to stdout"));
}

BOOST_AUTO_TEST_CASE(a_winner_that_would_print_for_ever_ends_after_its_reader_has) {
  // Short lines would take a minute to reach the limit on output under a sanitizer.
  const std::string line(1000, 'y');
  Process pipeline(concat({"sh", "-c", R"("$@" | head -n 1)", "sh"},
                          client.command({"once", "build", "--", "yes", line})));
  BOOST_TEST(pipeline.wait().out == line + "\n");
  BOOST_TEST(client.finds_free("build (run-once)"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
