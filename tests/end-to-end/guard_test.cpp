// Neither the command nor anything that it started outlives the lock.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/proxied_bucket.h"
#include "support/folder_store.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(guard, FolderStore)

/// A holder whose command has a child that ignores TERM. The command ends when its input does.
class StubbornFamily : public Process {
public:
  /// `launcher` is the program, if any, through which the grandchild starts.
  StubbornFamily(const LockClient& client, const std::string& term, const std::string& launcher = "")
      : Process(client.command({"run", term, "deploy", "--", "sh", "-c", script, launcher}),
                {.keep_input_open = true}) {
    BOOST_TEST_REQUIRE(prints(" ready"));
    const auto ids = split(out(), ' ');
    guard = std::stoi(ids.at(0));
    grandchild = std::stoi(ids.at(1));
    BOOST_TEST_REQUIRE(process_alive(grandchild));
  }

  /// The next holder's command does the looking, so no moment passes unseen.
  boost::test_tools::assertion_result gone_before_next_holder(const LockClient& client) const {
    const auto entry = fmt::format("/proc/{}", grandchild);
    return client.call({"run", "--timeout=40s", "deploy", "--", "test", "!", "-e", entry}).exited(0);
  }

  pid_t guard = 0;
  pid_t grandchild = 0;

private:
  static constexpr const char* script =
      R"($0 sh -c 'trap "" TERM; echo $0 $$ ready; exec sleep 100' $PPID & read -r line; exit 0)";
};

BOOST_FIXTURE_TEST_CASE(when_the_store_is_unreachable, ProxiedBucket, *needs("minio")) {
  StubbornFamily holder(proxied, short_lease_option);
  proxy.go_unreachable();
  BOOST_TEST(holder.gone_before_next_holder(direct));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_FIXTURE_TEST_CASE(when_holdfast_is_killed_on_s3, ProxiedBucket, *needs("minio")) {
  StubbornFamily holder(direct, short_lease_option);
  holder.signal(SIGKILL);
  BOOST_TEST(holder.gone_before_next_holder(direct));
}

BOOST_AUTO_TEST_CASE(when_holdfast_is_killed) {
  StubbornFamily holder(client, short_lease_option);
  holder.signal(SIGKILL);
  BOOST_TEST(holder.gone_before_next_holder(client));
}

BOOST_AUTO_TEST_CASE(a_kill_of_holdfasts_group_stops_even_a_daemon_without_waiting_for_the_lease) {
  const StubbornFamily holder(client, "--lease=1h", "setsid");
  kill(-holder.pid(), SIGKILL);
  BOOST_TEST(eventually([&] { return !process_alive(holder.grandchild) && !process_alive(holder.guard); }));
}

BOOST_AUTO_TEST_CASE(when_holdfast_is_frozen) {
  StubbornFamily holder(client, short_lease_option, "setsid");
  holder.signal(SIGSTOP);
  BOOST_TEST(holder.gone_before_next_holder(client));
  holder.signal(SIGCONT);
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(when_a_fixed_end_comes) {
  StubbornFamily holder(client, "--expires=4s", "setsid");
  BOOST_TEST(holder.gone_before_next_holder(client));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(when_the_guard_is_killed) {
  StubbornFamily holder(client, "--lease=1h");
  kill(holder.guard, SIGKILL);
  const auto result = holder.wait();
  BOOST_TEST(!process_alive(holder.grandchild));
  BOOST_TEST(result.exited(128 + SIGKILL));
  BOOST_TEST(mentions(result.err, "lock-guard"));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(when_the_command_exits_and_leaves_work_behind) {
  // `timeout` moves to a process group of its own, but is no daemon.
  for (const char* launcher : {"", "timeout 100"}) {
    StubbornFamily holder(client, short_lease_option, launcher);
    holder.close_input();
    BOOST_TEST(holder.gone_before_next_holder(client));
    BOOST_TEST(holder.wait().exited(0));
  }
}

BOOST_AUTO_TEST_CASE(a_descendant_that_keeps_changing_its_process_is_caught) {
  // Each link starts the next and ends. `flock` sees whether any still has the file open.
  folder.write("hop", R"(trap '' TERM; [ $1 -lt 20000 ] && setsid sh hop $(($1 + 1)) &)");
  const auto command =
      client.command({"run", "--expires=4s", "deploy", "-c", "flock busy sh hop 0; sleep 100"});
  BOOST_TEST(run_process(command, {.cwd = folder.path()}).exited(exit_lost));
  BOOST_TEST(folder.has("busy"));
  BOOST_TEST(run_process({"flock", "-n", folder / "busy", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_daemon_is_left_alone_when_the_command_exits) {
  // It has only a moment to reach `setsid`, which a busy machine may not give it.
  bool was_spared = false;
  for (int round = 0; round < 3 && !was_spared; ++round) {
    const auto result = client.call({"run", "deploy", "-c", "setsid sleep 100 & echo $!"});
    BOOST_TEST_REQUIRE(result.exited(0));
    const pid_t daemon = std::stoi(result.out);
    was_spared = process_alive(daemon);
    if (was_spared) kill(daemon, SIGKILL);
  }
  BOOST_TEST(was_spared);
}

BOOST_AUTO_TEST_CASE(term_comes_before_kill_and_a_clean_exit_is_still_a_loss) {
  const auto result = client.call(
      {"run", "--expires=8s", "deploy", "-c", "trap 'echo cleaned; exit 0' TERM; sleep 100 & wait"});
  BOOST_TEST(result.exited(exit_lost));
  BOOST_TEST(result.out == "cleaned\n");
}

BOOST_AUTO_TEST_CASE(a_command_that_finished_in_time_keeps_its_result_although_holdfast_was_frozen) {
  Contender holder(client, {short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  holder.signal(SIGSTOP);
  holder.close_input();
  BOOST_TEST(client.gets_soon("deploy"));
  holder.signal(SIGCONT);
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
