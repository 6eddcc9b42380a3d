// When Holdfast itself stops the command: who gets TERM, and how long it is until KILL.
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/proxied_bucket.h"
#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(grace, ToolsUnderLock, *needs("perl"))

constexpr const char* command_with_provider = "$TOOL provider & exec $TOOL command";

/// Well past a grace of 1 s, and well short of the default.
constexpr auto before_the_default_grace = 6s;

BOOST_AUTO_TEST_CASE(an_eviction_asks_each_descendant_once_its_parent_has_gone) {
  Process& holder =
      run({short_lease_option}, "(setsid $TOOL grandchild & exec $TOOL child) & exec $TOOL command",
          {"command", "child", "grandchild"});
  evict();
  Words living{"grandchild", "child", "command"};
  while (!living.empty()) {
    const std::string eldest = living.back();
    living.pop_back();
    BOOST_TEST_REQUIRE(tools.gets(eldest, SIGTERM));
    for (const std::string& name : living)
      BOOST_TEST(tools.settled_signals(name).empty(), name << " was asked");
    BOOST_TEST(client.finds_busy("deploy"));
    BOOST_TEST(std::ranges::count(tools.settled_signals(eldest), SIGTERM) == 1);
    tools.finish(eldest);
  }
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(by_default_an_evicted_command_keeps_the_lock_for_ten_seconds_whatever_its_lease) {
  Process& holder = run({short_lease_option}, command_with_provider, {"command", "provider"});
  evict();
  BOOST_TEST_REQUIRE(tools.gets("command", SIGTERM));
  BOOST_TEST(stays_busy_for(7s));
  BOOST_TEST(tools.is_running("command"));
  BOOST_TEST(tools.gone_before_next_holder(client, "provider"));
  BOOST_TEST(!tools.is_running("command"));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(kill_takes_the_whole_tree_after_the_grace_that_was_given) {
  Process& holder =
      run({short_lease_option, "--grace=1s"}, std::string("setsid $TOOL daemon & ") + command_with_provider,
          {"command", "provider", "daemon"});
  evict();
  BOOST_TEST_REQUIRE(tools.gets("command", SIGTERM));
  BOOST_TEST(holder.wait(before_the_default_grace).exited(exit_lost));
  for (const char* name : {"command", "provider", "daemon"}) BOOST_TEST(!tools.is_running(name), name);
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(once_takes_it_too) {
  Process& winner = start(client.command({"once", short_lease_option, "--grace=1s", "build", "--",
                                          tools.files / "tool", "command"}),
                          {"command"});
  evict("build (run-once)");
  BOOST_TEST_REQUIRE(tools.gets("command", SIGTERM));
  BOOST_TEST(winner.wait(before_the_default_grace).exited(exit_lost));
  BOOST_TEST(!tools.is_running("command"));
}

BOOST_AUTO_TEST_CASE(a_signal_that_is_passed_on_starts_the_timer_if_a_grace_was_given) {
  Process& holder = run({"--grace=1s"}, command_with_provider, {"command", "provider"});
  holder.signal(SIGTERM);
  BOOST_TEST(holder.wait(before_the_default_grace).exited(128 + SIGKILL));
  BOOST_TEST(tools.signals("command") == Signals{SIGTERM});
  BOOST_TEST(!tools.is_running("provider"));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(it_does_not_put_off_a_fixed_end) {
  Process& holder = run({"--expires=6s", "--grace=1h"}, command_with_provider, {"command", "provider"});
  BOOST_TEST(tools.gone_before_next_holder(client, "provider"));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(it_ends_with_a_lease_that_can_no_longer_be_renewed, *needs("minio")) {
  ProxiedBucket s3;
  start(s3.proxied.command({"run", short_lease_option, "--grace=1h", "deploy", "-c", command_with_provider}),
        {"command", "provider"});
  BOOST_TEST_REQUIRE(s3.direct.call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST_REQUIRE(tools.gets("command", SIGTERM));
  s3.proxy.go_unreachable();
  BOOST_TEST(tools.gone_before_next_holder(s3.direct, "provider"));
  BOOST_TEST(!tools.is_running("command"));
}

BOOST_AUTO_TEST_CASE(one_that_is_no_duration_is_refused) {
  const Finished result = client.call({"run", "--grace=soon", "deploy", "--", "true"});
  BOOST_TEST(result.exited(exit_usage));
  for (const char* part : {"grace", "soon", "duration"}) BOOST_TEST(mentions(result.err, part));
}

BOOST_AUTO_TEST_CASE(it_is_cut_short_when_the_lock_is_freed_under_a_command_that_is_stopping) {
  for (const Words& names : {Words{"one"}, Words{"first", "second"}}) {
    const std::string& tool = names.front();
    // The fixed end outlasts the grace, so no renewal is there to notice.
    Process& holder = start(client.command(concat(concat({"run", "--expires=40s", "--grace=30s"}, names),
                                                  {"--", tools.files / "tool", tool})),
                            {tool});
    evict(names.front());
    BOOST_TEST_REQUIRE(tools.gets(tool, SIGTERM));
    BOOST_TEST_REQUIRE(client.call({"unlock", names.back(), "--force", "--now"}).exited(0));
    BOOST_TEST(holder.wait(20s).exited(exit_lost));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
