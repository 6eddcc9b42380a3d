// Never two holders, and first come, first served.
#include <csignal>
#include <list>

#include "stores/conformance.h"
#include "support/turns.h"
#include "support/work.h"

namespace holdfast::testing {
namespace {

/// Single tries that run side by side, since dozens in a row are slow at a distance.
class OverlappingTries {
public:
  explicit OverlappingTries(const LockClient& client) : client_(client) {}

  void expect(const std::string& name, int exit_code) {
    if (running_.size() == most_at_once) check_oldest();
    running_.emplace_back(client_, name, exit_code);
  }

  void finish() {
    while (!running_.empty()) check_oldest();
  }

private:
  /// A SQL server has only 100 connections, for these and the holders.
  static constexpr std::size_t most_at_once = 9;

  struct Try {
    Try(const LockClient& client, std::string lock, int expected)
        : name(std::move(lock)),
          exit_code(expected),
          process(client.start({"run", "-n", name, "--", "true"})) {}

    std::string name;
    int exit_code;
    Process process;
  };

  void check_oldest() {
    Try& oldest = running_.front();
    BOOST_TEST_CONTEXT(oldest.name) { BOOST_TEST(oldest.process.wait().exited(oldest.exit_code)); }
    running_.pop_front();
  }

  const LockClient& client_;
  std::list<Try> running_;
};

}  // namespace

CONFORMANCE_CASE(a_held_lock_is_busy_until_its_command_ends, can::lock) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

CONFORMANCE_CASE(contenders_for_a_new_lock_take_turns, can::lock) {
  Turns turns;
  for (int contender = 0; contender < 8; ++contender) turns.add(client, {"--timeout-poll=500ms", "deploy"});
  BOOST_TEST(turns.never_overlapped());
  if ((abilities & can::fence) != 0) BOOST_TEST(turns.fences_rose());
}

CONFORMANCE_CASE(a_wait_that_timed_out_leaves_nothing_behind, can::lock) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(client, {"--timeout=1s", "deploy"});
  BOOST_TEST(waiter.wait().exited(exit_busy));
  BOOST_TEST(!waiter.has_held());
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

CONFORMANCE_CASE(a_cancelled_wait_leaves_nothing_behind, can::lock) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(client, {"deploy"});
  BOOST_TEST_REQUIRE(waiter.logs("Waiting for"));
  waiter.signal(cancelling_signal());
  BOOST_TEST(waiter.wait().exited(128 + cancelling_signal()));
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

CONFORMANCE_CASE(waiters_are_served_in_the_order_that_they_came, can::queue) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Turns turns;
  for (int place = 1; place <= 5; ++place) {
    // Latecomers look more often, so that they would win a mere race.
    const auto poll = "--timeout-poll=" + std::to_string(1000 / (place * place)) + "ms";
    BOOST_TEST_REQUIRE(
        turns.add(client, {poll, "deploy"}).logs("place " + std::to_string(place) + " in the queue"));
  }
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.went_in_the_order_added());
}

CONFORMANCE_CASE(a_single_try_does_not_jump_the_queue, can::queue) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(client, {"--timeout-poll=30s", "deploy"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  waiter.signal(SIGSTOP);
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(client.finds_busy("deploy"));
  waiter.signal(SIGCONT);
  BOOST_TEST(waiter.finish().exited(0));
}

CONFORMANCE_CASE(dead_waiters_are_skipped, can::queue) {
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  const Words arguments{"--timeout-poll=500ms", "deploy"};
  std::list<Contender> doomed;
  for (int place = 1; place <= 3; ++place)
    BOOST_TEST_REQUIRE(doomed.emplace_back(client, arguments).queues_at(place));
  Contender survivor(client, concat({"--timeout=40s"}, arguments));
  BOOST_TEST_REQUIRE(survivor.queues_at(4));
  doomed.clear();
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(survivor.finish().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

CONFORMANCE_CASE(awkward_names_are_all_different_locks, can::lock) {
  const std::string long_stem(1023, 'x');
  // clang-format off
  const Words names{
      "deploy", "Deploy", "deploy.prod", "deploy.log", "deploy/", "deploy/prod", "deploy@holdfast",
      "deploy@holdfast/x", "lead", "/lead", "a/b", "a//b", "a%2Fb", "a\\b", ".", "..", "../lead", "a/./b",
      "two words", "two+words", "größe/锁", "it's \"$(true)\"; --", "a?b=c&d#e*", long_stem + "a", long_stem + "b"};
  // clang-format on
  std::list<Contender> holders;
  for (const auto& name : names) holders.emplace_back(client, Words{"-n", name});
  for (auto holder = holders.begin(); const auto& name : names) {
    BOOST_TEST_CONTEXT(name) { BOOST_TEST(holder++->holds()); }
  }
  OverlappingTries tries(client);
  for (const auto& name : names) tries.expect(name, exit_busy);
  tries.finish();
  // These end in turn, so that a holder exits 76 if the release of an earlier name has freed its lock too.
  for (const auto& name : names) {
    BOOST_TEST_CONTEXT(name) { BOOST_TEST(holders.front().finish().exited(0)); }
    holders.pop_front();
    tries.expect(name, 0);
  }
  tries.finish();
}

}  // namespace holdfast::testing
