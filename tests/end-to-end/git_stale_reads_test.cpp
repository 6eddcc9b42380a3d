// A git host whose reads come from a replica that lags, and a ref that really goes back.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "end-to-end/proxied_repository.h"
#include "stores/git/packets.h"
#include "support/text.h"

namespace holdfast::testing {

struct LaggingReplica : ProxiedRepository {
  /// Each ref's id, as it is now.
  using Refs = std::map<std::string, std::string>;
  [[nodiscard]] Refs refs_now() const {
    Refs refs;
    for (const std::string& ref : repository.refs()) refs[ref] = repository.git({"rev-parse", ref});
    return refs;
  }

  /// The next `times` listings that ask for `part` of a ref show `refs`.
  void lag(const Refs& refs, int times, const std::string& part = "refs/") {
    const auto outdated = [this, refs](const WebRequest& request) {
      WebReply reply = proxy.forward(request);
      reply.headers.erase("content-length");
      reply.body.clear();
      for (const auto& [ref, id] : refs) reply.body += git::packet(fmt::format("{} {}\n", id, ref));
      reply.body += "0000";
      return reply;
    };
    const auto is_asked = [part](const WebRequest& request) {
      return is_git_listing(request) && contains(request.body, part);
    };
    proxy.intercept(is_asked, outdated, times);
  }

  Refs after_a_hold() {
    BOOST_TEST_REQUIRE(direct.finds_free("deploy"));
    return refs_now();
  }
};

BOOST_FIXTURE_TEST_SUITE(git_stale_reads, LaggingReplica, *needs_git_server())

BOOST_AUTO_TEST_CASE(a_read_from_before_a_grant_gives_nobody_else_the_lock) {
  const Refs when_free = after_a_hold();
  direct.acquire({"deploy"});
  for (const Refs& refs : {when_free, Refs{}}) {
    lag(refs, 4);
    BOOST_TEST(client.finds_busy("deploy"));
  }
  BOOST_TEST(proxy.faults() == 8);
  BOOST_TEST(proxy.count(is_git_push) == 2);
}

BOOST_AUTO_TEST_CASE(a_holder_does_not_take_it_for_a_loss) {
  const Refs when_free = after_a_hold();
  Contender holder(client, {"--lease=8s", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  lag(when_free, 2);
  lag({}, 1);
  const int pushes = proxy.count(is_git_push);
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.faults() == 3 && proxy.count(is_git_push) > pushes; }));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_release_that_meets_it_still_frees_the_lock) {
  const Refs when_free = after_a_hold();
  for (const Refs& refs : {when_free, Refs{}}) {
    for (const bool by_owner : {false, true}) {
      const std::string key = direct.acquire({"-n", "--owner=ana", "deploy"});
      lag(refs, 3);
      const Finished released =
          client.call(by_owner ? Words{"release", "deploy", "--owner=ana"} : Words{"release", key});
      BOOST_TEST(released.exited(0));
      BOOST_TEST(omits(released.err, "warning"));
      BOOST_TEST(direct.finds_free("deploy"));
    }
  }
  BOOST_TEST(proxy.faults() == 12);
}

BOOST_AUTO_TEST_CASE(a_key_is_not_called_expired_by_a_read_from_before_its_renewal) {
  const std::string key = direct.acquire({"--expires=1h", "deploy"});
  BOOST_TEST(direct.call({"renew", key, "--expires=3s"}).exited(0));
  const Refs before_renewal = refs_now();
  BOOST_TEST_REQUIRE(direct.call({"renew", key, "--expires=1h"}).exited(0));
  lag(before_renewal, FaultProxy::always);
  BOOST_TEST_REQUIRE(eventually([&] { return client.status("deploy")["holders"].empty(); }));
  proxy.recover();
  lag(before_renewal, 4);
  BOOST_TEST(client.call({"run", "--key", key, "--", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(an_owner_goes_by_its_present_reservation_and_not_by_an_earlier_one) {
  const Words as_ana{"-n", "--owner=ana", "deploy"};
  const std::string earlier_key = direct.acquire(as_ana);
  const Refs with_earlier = refs_now();
  BOOST_TEST(direct.call({"release", earlier_key}).exited(0));
  const std::string key = direct.acquire(as_ana);
  lag(with_earlier, 3);
  BOOST_TEST(client.acquire(as_ana) == key);
  lag(with_earlier, 3);
  BOOST_TEST(client.call({"release", "deploy", "--owner=ana"}).exited(0));
  BOOST_TEST(direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(an_operator_lifts_a_freeze_and_unlocks_although_a_read_lacks_them) {
  const Refs when_free = after_a_hold();
  for (const Refs& refs : {when_free, Refs{}}) {
    direct.acquire({"-n", "deploy"});
    BOOST_TEST(direct.call({"freeze", "deploy", "--reason=why"}).exited(0));
    for (const Words& order : {Words{"unfreeze", "deploy"}, {"unlock", "deploy", "--force"}}) {
      lag(refs, 2);
      BOOST_TEST(client.call(order).exited(0));
    }
    BOOST_TEST(direct.finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(a_winner_that_has_finished_is_not_taken_for_dead) {
  Process winner(direct.command({"once", "build", "--", "sh", "-c", "echo built; cat"}),
                 {.keep_input_open = true});
  BOOST_TEST_REQUIRE(winner.prints("built"));
  const Refs while_it_ran = refs_now();
  lag(while_it_ran, FaultProxy::always, "/results/");
  Process waiter = client.start({"once", "--on-abandon=fail", "build", "--", "echo", "again"});
  BOOST_TEST_REQUIRE(waiter.logs("Waiting for"));
  winner.close_input();
  BOOST_TEST(winner.wait().exited(0));
  const auto asks_of_result = [](const WebRequest& request) {
    return is_git_push(request) && contains(request.body, "/results/");
  };
  BOOST_TEST(eventually([&] { return proxy.count(asks_of_result) > 0 || !waiter.running(); }));
  proxy.recover();
  BOOST_TEST(waiter.wait().exited(0));
  BOOST_TEST(waiter.out() == "built\n");
}

BOOST_AUTO_TEST_CASE(a_long_lag_is_no_loss_but_a_ref_that_was_rolled_back_or_deleted_is) {
  const Words names{"lags", "rolled-back", "deleted"};
  for (const std::string& name : names) BOOST_TEST_REQUIRE(direct.finds_free(name));
  const Refs when_free = refs_now();
  const auto ref_of = [&](const std::string& name) {
    return *when_free.lower_bound("refs/holdfast/locks/" + name);
  };
  Contender lagging(client, {"lags"});
  Contender rolled_back(direct, {"rolled-back"});
  Contender deleted(direct, {"deleted"});
  for (Contender* holder : {&lagging, &rolled_back, &deleted}) BOOST_TEST_REQUIRE(holder->holds());
  const int pushes = proxy.count(is_git_push);
  lag(when_free, FaultProxy::always);
  repository.git({"update-ref", ref_of("rolled-back").first, ref_of("rolled-back").second});
  repository.git({"update-ref", "-d", ref_of("deleted").first});

  BOOST_TEST(rolled_back.wait().exited(exit_lost));
  BOOST_TEST(deleted.wait().exited(exit_lost));
  BOOST_TEST(eventually([&] { return proxy.count(is_git_push) > pushes; }));
  proxy.recover();
  BOOST_TEST(lagging.finish().exited(0));
  for (const std::string& name : names) BOOST_TEST(direct.finds_free(name));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
