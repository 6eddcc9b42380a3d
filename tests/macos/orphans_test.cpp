// With no kernel to hand them over, a command's orphans are found by each of the signs that they may have.
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(orphans, ToolsUnderLock, *needs("perl"))

/// These go before a program. The first is like a program of macOS's own, and the second like Python.
const std::string without_variable = "env -u HOLDFAST_GUARDS ";
const std::string without_pipe = "perl -MPOSIX -e 'POSIX::close($_) for 3..255; exec @ARGV' ";
const std::string without_marks = without_variable + without_pipe;

/// The name of a tool, and a line that leaves it as an orphan.
const std::map<std::string, std::string> orphaning_lines{
    {"pipe", without_variable + "sh -c '(setsid $TOOL pipe &)'"},
    {"variable", without_pipe + "sh -c '(setsid $TOOL variable &)'"},
    {"parent", without_marks + "sh -c 'setsid $TOOL parent & sleep 1'"},
    {"group", without_marks + "timeout 100 sh -c 'sleep 1; ($TOOL group &)'"},
    {"session", without_marks + "setsid sh -c 'sleep 1; (timeout 100 $TOOL session &)'"}};

/// Starts a command that leaves all of those orphans, and then prints its guard's id.
Process& run_with_orphans(ToolsUnderLock& scene, const Words& options) {
  std::string line;
  Words names;
  for (const auto& [name, orphaning] : orphaning_lines) {
    line += orphaning + " & ";
    names.push_back(name);
  }
  Process& holder = scene.run(options, line + "wait; echo $PPID ready; sleep 100", names);
  BOOST_TEST_REQUIRE(holder.prints("ready"));
  return holder;
}

void expect_none_running(const SignalTools& tools) {
  for (const auto& [name, line] : orphaning_lines) BOOST_TEST(!tools.is_running(name), name);
}

BOOST_AUTO_TEST_CASE(each_is_asked_once_and_killed_before_the_release) {
  Process& holder = run_with_orphans(*this, {"--grace=2s"});
  holder.signal(SIGTERM);
  BOOST_TEST(holder.wait().exited(128 + SIGTERM));
  expect_none_running(tools);
  for (const char* name : {"pipe", "variable", "parent", "group"})
    BOOST_TEST(tools.signals(name) == Signals{SIGTERM}, name);
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(holdfast_kills_each_if_the_guard_is_killed) {
  Process& holder = run_with_orphans(*this, {"--lease=1h"});
  kill(std::stoi(holder.out()), SIGKILL);
  BOOST_TEST(holder.wait().exited(128 + SIGKILL));
  expect_none_running(tools);
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(the_witness_kills_the_work_if_holdfast_cannot) {
  Process& holder =
      run({"--lease=1h"}, "echo $PPID; (setsid $TOOL orphan &); exec $TOOL command", {"command", "orphan"});
  holder.signal(SIGSTOP);
  kill(std::stoi(holder.out()), SIGKILL);
  holder.signal(SIGKILL);
  for (const char* name : {"command", "orphan"}) BOOST_TEST(tools.ends(name));
}

BOOST_AUTO_TEST_CASE(a_tree_with_no_marks_that_keeps_forking_leaves_nothing) {
  tools.files.write("spawn", "trap '' TERM; while :; do sleep 100 & sleep 0.002; done");
  Process holder(
      client.command({"run", "--expires=2s", "deploy", "-c", without_marks + "flock busy sh spawn"}),
      tools.options());
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(run_process({"flock", "-n", tools.files / "busy", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(one_that_is_known_only_to_exist_keeps_the_lock_from_being_released) {
  // It moves the pipe to another number, where nobody looks for it.
  tools.files.write("hide", R"(use POSIX; my ($pipe) = grep { $_ > 200 } map { m{(\d+)$} } </proc/self/fd/*>;
    dup2($pipe, 50); POSIX::close($pipe); exit if fork; exit if fork; exec @ARGV)");
  // The guard is frozen meanwhile, or it could see the orphan's parent.
  const std::string hide = "kill -STOP $PPID; " + without_variable + "perl hide $TOOL hidden; ";
  Process& holder =
      run({}, hide + "until [ -s hidden.pid ]; do sleep 0.05; done; kill -CONT $PPID", {"hidden"});
  const Finished result = holder.wait();
  BOOST_TEST(result.exited(exit_unusable));
  BOOST_TEST(mentions(result.err, "cannot see"));
  BOOST_TEST(client.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(the_orphans_of_the_caller_and_of_its_other_locks_are_spared) {
  const char* caller = R"("$@" --expires=3s deploy -c '$TOOL own' & first=$!
    until [ -s own.pid ]; do sleep 0.05; done
    ($TOOL callers &)
    "$@" other -c '($TOOL others &); $TOOL command' &
    wait $first; echo "exit $?"; wait)";
  Process& shell = start(concat({"sh", "-c", caller, "sh"}, client.command({"run"})), {"callers", "others"});
  BOOST_TEST(shell.prints("exit 76"));
  BOOST_TEST(!tools.is_running("own"));
  for (const char* name : {"callers", "others"}) {
    BOOST_TEST(tools.settled_signals(name).empty());
    BOOST_TEST(tools.is_running(name));
  }
}

BOOST_AUTO_TEST_CASE(an_inner_lock_keeps_the_marks_of_an_outer_one) {
  const char* report = "echo $HOLDFAST_GUARDS; ls /proc/$$/fd";
  const Words inner = client.command({"run", "inner", "--", "sh", "-c", report});
  const Finished result = client.call(concat({"run", "outer", "--"}, inner));
  for (const char* part : {"][", "230\n", "231\n"}) BOOST_TEST(mentions(result.out, part));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
