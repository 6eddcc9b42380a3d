// A signal that is sent to Holdfast goes to the command alone, once and at once.
#include <boost/test/unit_test.hpp>

#include <csignal>
#include <thread>

#include "end-to-end/proxied_bucket.h"
#include "end-to-end/tools_under_lock.h"
#include "os/process_table.h"
#include "support/needs.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(passed_signals, ToolsUnderLock, *needs("perl"))

BOOST_AUTO_TEST_CASE(a_tool_whose_shell_died_of_term_gets_it_once_and_tidies_up_under_the_lock) {
  Process& holder = run({short_lease_option}, "$TOOL tool; true", {"tool"});
  holder.signal(SIGTERM);
  BOOST_TEST_REQUIRE(tools.gets("tool", SIGTERM));
  // Longer than the default grace, which does not apply here.
  BOOST_TEST(stays_busy_for(11s));
  BOOST_TEST(tools.is_running("tool"));
  BOOST_TEST(tools.signals("tool") == Signals{SIGTERM});
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(128 + SIGTERM));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(each_orphan_gets_the_signal_that_the_command_died_of) {
  for (const int signal : {SIGHUP, SIGUSR1}) {
    const Words names{"first" + std::to_string(signal), "second" + std::to_string(signal)};
    Process& holder = run({}, "$TOOL " + names[0] + " & $TOOL " + names[1] + "; true", names);
    holder.signal(signal);
    for (const std::string& name : names) BOOST_TEST(tools.gets(name, signal));
    BOOST_TEST(client.finds_busy("deploy"));
    for (const std::string& name : names) {
      BOOST_TEST(tools.settled_signals(name) == Signals{signal});
      tools.finish(name);
    }
    BOOST_TEST(holder.wait().exited(128 + signal));
  }
}

BOOST_AUTO_TEST_CASE(the_children_of_a_command_that_catches_the_signal_get_none) {
  Process& holder = run({}, "$TOOL provider & exec $TOOL command", {"command", "provider"});
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    holder.signal(signal);
    BOOST_TEST_REQUIRE(tools.gets("command", signal));
  }
  BOOST_TEST(tools.settled_signals("provider") == Signals{});
  tools.finish("provider");
  BOOST_TEST(tools.ends("provider"));
  tools.finish("command");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(the_children_of_an_orphan_get_nothing_while_it_lives) {
  Process& holder = run({}, "($TOOL provider fragile & exec $TOOL tool); true", {"tool", "provider"});
  holder.signal(SIGTERM);
  BOOST_TEST_REQUIRE(tools.gets("tool", SIGTERM));
  BOOST_TEST(tools.settled_signals("provider") == Signals{});
  tools.finish("tool");
  BOOST_TEST(tools.gets("provider", SIGTERM));
  BOOST_TEST(holder.wait().exited(128 + SIGTERM));
}

BOOST_AUTO_TEST_CASE(int_reaches_the_tool_that_a_shell_waits_for_and_not_the_tools_children) {
  for (const std::string shell : {"sh", "bash"}) {
    BOOST_TEST_INFO_SCOPE(shell);
    const std::string provider = shell + "-provider";
    const std::string line = "($TOOL " + provider + " & exec $TOOL " + shell + "); true";
    Process& holder = start(client.command({"run", "deploy", "--", shell, "-c", line}), {shell, provider});
    holder.signal(SIGINT);
    BOOST_TEST_REQUIRE(tools.gets(shell, SIGINT));
    BOOST_TEST(client.finds_busy("deploy"));
    BOOST_TEST(tools.settled_signals(shell) == Signals{SIGINT});
    BOOST_TEST(tools.settled_signals(provider) == Signals{});
    for (const std::string& name : {provider, shell}) tools.finish(name);
    BOOST_TEST(client.gets_soon("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(a_signal_does_not_wait_for_a_store_that_hangs, *needs("minio")) {
  ProxiedBucket s3;
  Process& holder =
      start(s3.proxied.command({"run", "deploy", "--", tools.files / "tool", "tool"}), {"tool"});
  s3.proxy.hang(any_request());
  BOOST_TEST_REQUIRE(eventually([&] { return s3.proxy.faults() > 0; }));
  holder.signal(SIGTERM);
  // The request that hangs is given longer than this.
  BOOST_TEST(tools.gets("tool", SIGTERM, 3s));
}

BOOST_AUTO_TEST_CASE(a_signal_ends_a_release_that_hangs_and_the_key_is_printed, *needs("minio")) {
  ProxiedBucket s3;
  Contender holder(s3.proxied, {"--lease=1h", "deploy"});
  const std::string key = holder.key();
  s3.proxy.hang(any_request());
  holder.close_input();
  BOOST_TEST_REQUIRE(eventually([&] { return s3.proxy.faults() > 0; }));
  holder.signal(SIGTERM);
  // Left to itself, the release would be tried for 30 s.
  const Finished result = holder.wait(15s);
  BOOST_TEST(result.exited(128 + SIGTERM));
  BOOST_TEST(mentions(result.err, key));
  BOOST_TEST(s3.direct.call({"release", "--now", key}).exited(0));
  BOOST_TEST(s3.direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(one_that_is_sent_to_both_holdfast_and_its_group_arrives_once) {
  // On a busy machine the two can be far enough apart to count as two.
  bool arrived_once = false;
  for (int round = 0; round < 5 && !arrived_once; ++round) {
    const std::string name = std::to_string(round);
    Process& holder = run({}, "exec $TOOL " + name, {name});
    holder.signal(SIGTERM);
    std::this_thread::sleep_for(2ms);
    kill(-holder.pid(), SIGTERM);
    holder.signal(SIGXCPU);
    BOOST_TEST_REQUIRE(tools.gets(name, SIGXCPU));
    arrived_once = tools.settled_signals(name) == Signals{SIGTERM, SIGXCPU};
    tools.finish(name);
    holder.wait();
  }
  BOOST_TEST(arrived_once);
}

pid_t witness_beside(pid_t command) {
  const pid_t guard = read_process(command).value().parent;
  for (const ProcessEntry& process : list_descendants({guard})) {
    if (process.parent == guard && process.id != command) return process.id;
  }
  throw std::runtime_error("the guard has no witness");
}

BOOST_AUTO_TEST_CASE(one_that_is_sent_to_the_group_arrives_once_although_the_witness_is_slow) {
  Process& holder = run({}, "exec $TOOL tool", {"tool"});
  const pid_t witness = witness_beside(tools.pid("tool"));
  kill(witness, SIGSTOP);
  kill(-holder.pid(), SIGINT);
  std::this_thread::sleep_for(300ms);
  kill(witness, SIGCONT);
  holder.signal(SIGXCPU);
  BOOST_TEST_REQUIRE(tools.gets("tool", SIGXCPU));
  BOOST_TEST(tools.settled_signals("tool") == (Signals{SIGINT, SIGXCPU}));
}

BOOST_AUTO_TEST_CASE(one_is_passed_on_although_the_witness_is_frozen) {
  Process& holder = run({short_lease_option}, "exec $TOOL tool", {"tool"});
  kill(witness_beside(tools.pid("tool")), SIGSTOP);
  holder.signal(SIGHUP);
  BOOST_TEST(tools.gets("tool", SIGHUP));
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(a_flood_of_signals_holds_up_no_renewal) {
  Process& holder = run({short_lease_option}, "exec $TOOL tool", {"tool"});
  for (int sent = 0; sent < 300; ++sent) {
    holder.signal(SIGUSR1);
    std::this_thread::sleep_for(2ms);
  }
  BOOST_TEST(!tools.gets("tool", SIGTERM, short_lease + 500ms));
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(an_eviction_still_asks_a_command_that_was_told_to_reload) {
  Process& holder = run({short_lease_option}, "exec $TOOL tool", {"tool"});
  holder.signal(SIGHUP);
  BOOST_TEST_REQUIRE(tools.gets("tool", SIGHUP));
  evict();
  BOOST_TEST(tools.gets("tool", SIGTERM));
}

BOOST_AUTO_TEST_CASE(one_that_the_caller_ignores_reaches_a_command_that_catches_it_and_starts_no_timer) {
  const Words line = client.command({"run", "--grace=1s", "deploy", "--", tools.files / "tool", "tool"});
  Process& holder = start(concat({"nohup"}, line), {"tool"});
  holder.signal(SIGHUP);
  BOOST_TEST(tools.gets("tool", SIGHUP));
  BOOST_TEST(!tools.ends("tool", 2s));
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
