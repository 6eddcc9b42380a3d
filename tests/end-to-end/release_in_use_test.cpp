// `holdfast release` of a key under which a command is running.
#include <boost/test/unit_test.hpp>

#include <csignal>

#include "end-to-end/tools_under_lock.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(release_in_use, ToolsUnderLock, *needs("perl"))

constexpr const char* print_key_and_work = R"(echo "$HOLDFAST_KEY"; exec $TOOL tool)";

BOOST_AUTO_TEST_CASE(the_command_is_stopped_before_the_lock_is_free) {
  Process& holder = run({short_lease_option}, print_key_and_work, {"tool"});
  Process release = client.start({"release", trim(holder.out())});
  BOOST_TEST_REQUIRE(tools.gets("tool", SIGTERM));
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(release.running());

  tools.finish("tool");
  BOOST_TEST(release.wait().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_dead_holder_delays_it_by_no_more_than_its_lease) {
  Process& holder = run({short_lease_option}, print_key_and_work, {"tool"});
  holder.signal(SIGKILL);
  BOOST_TEST(client.start({"release", trim(holder.out())}).wait(short_lease + a_generous_moment).exited(0));
  BOOST_TEST(!tools.is_running("tool"));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(with_now_it_does_not_wait_for_the_holder) {
  Process& holder = run({"--lease=1h"}, print_key_and_work, {"tool"});
  holder.signal(SIGSTOP);
  BOOST_TEST_REQUIRE(client.call({"release", "--now", trim(holder.out())}).exited(0));
  BOOST_TEST(client.finds_free("deploy"));
  holder.signal(SIGCONT);
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_command_that_releases_its_own_key_goes_on_and_has_lost_nothing) {
  const std::string line = R"("$0" release --store "$1" "$HOLDFAST_KEY" && exec $TOOL tool)";
  Process& holder = start(
      client.command({"run", short_lease_option, "deploy", "--", "sh", "-c", line, holdfast_binary(), url}),
      {"tool"});
  client.acquire({"-n", "deploy"});
  BOOST_TEST(!tools.gets("tool", SIGTERM, short_lease + 500ms));
  BOOST_TEST(tools.is_running("tool"));
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
  BOOST_TEST(client.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_command_that_has_released_its_own_key_has_no_fixed_end) {
  const std::string line = R"("$0" release --store "$1" "$HOLDFAST_KEY" && exec $TOOL tool)";
  Process& holder =
      start(client.command({"run", "--expires=4s", "deploy", "--", "sh", "-c", line, holdfast_binary(), url}),
            {"tool"});
  BOOST_TEST(!tools.gets("tool", SIGTERM, 4500ms));
  tools.finish("tool");
  BOOST_TEST(holder.wait().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
