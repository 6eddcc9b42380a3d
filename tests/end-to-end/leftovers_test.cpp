// What the command leaves behind is gone before the release, and Holdfast says so.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(leftovers, ToolsUnderLock, *needs("perl"))

BOOST_AUTO_TEST_CASE(a_killed_guard_leaves_no_descendant_beside_the_next_holder) {
  const std::map<std::string, std::string> lines{{"own-group", "timeout 100 $TOOL own-group; :"},
                                                 {"own-session", "setsid $TOOL own-session & wait"},
                                                 {"orphan", "(setsid $TOOL orphan &); sleep 100"}};
  for (const auto& [name, line] : lines) {
    BOOST_TEST_INFO_SCOPE(line);
    Process& holder = run({"--lease=1h"}, "echo $PPID; " + line, {name});
    const pid_t guard = std::stoi(holder.out());
    BOOST_TEST_REQUIRE(read_file(fmt::format("/proc/{}/comm", guard)) == "lock-guard\n");
    kill(guard, SIGKILL);
    BOOST_TEST(tools.gone_before_next_holder(client, name));
    BOOST_TEST(holder.wait().exited(128 + SIGKILL));
  }
}

BOOST_AUTO_TEST_CASE(a_warning_names_what_was_stopped_and_how_to_keep_it) {
  const std::string leave_sleep =
      "nohup sleep 100 >/dev/null 2>&1 & echo $!; until grep -qx sleep /proc/$!/comm; do :; done; exit ";
  for (const int code : {0, 3}) {
    const Finished result = client.call({"run", "-q", "deploy", "-c", leave_sleep + std::to_string(code)});
    BOOST_TEST(result.exited(code));
    BOOST_TEST(!process_alive(std::stoi(result.out)));
    for (const char* part : {"sleep", "setsid"}) BOOST_TEST(mentions(result.err, part));
  }
}

BOOST_AUTO_TEST_CASE(a_daemon_is_spared_without_a_warning) {
  Process& holder = run({"-q"}, "setsid $TOOL daemon & exec $TOOL command", {"command", "daemon"});
  tools.finish("command");
  const Finished result = holder.wait();
  BOOST_TEST(result.exited(0));
  BOOST_TEST(result.err == "");
  BOOST_TEST(tools.settled_signals("daemon").empty());
  BOOST_TEST(tools.is_running("daemon"));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(the_callers_other_processes_are_spared_although_they_share_its_group) {
  const Words holder =
      client.command({"run", "--expires=2s", "deploy", "-c", "$TOOL child & exec $TOOL command"});
  Process& caller = start(concat({"sh", "-c", R"($TOOL sibling & "$@"; echo "exit $?"; wait)", "sh"}, holder),
                          {"child", "sibling"});
  BOOST_TEST(caller.prints("exit 76"));
  BOOST_TEST(!tools.is_running("child"));
  BOOST_TEST(tools.settled_signals("sibling").empty());
  BOOST_TEST(tools.is_running("sibling"));
}

BOOST_AUTO_TEST_CASE(a_leftover_that_may_not_be_signalled_keeps_the_lock_from_being_released,
                     *needs_other_users()) {
  // Holdfast is root with no right over others, and the leftover is another user's, as under sudo.
  const char* leave_sleep =
      "setpriv --reuid=65534 sleep 30 & echo $!; until grep -qx sleep /proc/$!/comm; do :; done";
  const Words line = client.command({"run", "--grace=1s", "deploy", "-c", leave_sleep});
  const Finished result = run_process(concat({"setpriv", "--bounding-set=-kill"}, line));
  kill(std::stoi(result.out), SIGKILL);
  BOOST_TEST(result.exited(exit_unusable));
  BOOST_TEST(mentions(result.err, "Could not stop sleep"));
  BOOST_TEST(omits(result.err, "Stopped"));
  BOOST_TEST(client.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_daemon_is_not_spared_if_the_command_ended_on_a_request_to_stop) {
  Process& holder = run({}, "trap 'exit 0' TERM; setsid $TOOL worker & wait", {"worker"});
  holder.signal(SIGTERM);
  BOOST_TEST(tools.gets("worker", SIGTERM));
  BOOST_TEST(client.finds_busy("deploy"));
  tools.finish("worker");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(the_work_of_a_nested_holdfast_that_was_killed_is_no_daemon) {
  const Words nested = client.command({"run", "--grace=3s", "inner", "--", tools.files / "tool", "tool"});
  const char* kill_it = R"("$@" & until [ -s tool.pid ]; do sleep 0.05; done; kill -KILL $!)";
  Process& holder =
      start(client.command(concat({"run", "deploy", "--", "sh", "-c", kill_it, "sh"}, nested)), {"tool"});
  BOOST_TEST(tools.gone_before_next_holder(client, "tool"));
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
