// Sequences, owners and freezes on S3: beside a caller of the classic lock, and when replies are lost.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <atomic>
#include <csignal>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

struct TwoHalves : ProxiedBucket {
  /// The caller has the record, and waits for the classic lock.
  bool has_its_entry(Process& caller) const {
    return caller.logs("Waiting for") && !record("deploy")["holders"].empty();
  }

  std::size_t requests_of(const LockClient& caller, const std::string& line) const {
    const std::size_t before = proxy.requests().size();
    BOOST_TEST(caller.call(split(line, ' ')).exited(0));
    return proxy.requests().size() - before;
  }

  LockClient classic{bucket.store_url() + "&protocol=classic"};
  LockClient both{bucket.store_url() + "&protocol=both"};
};

BOOST_FIXTURE_TEST_SUITE(deploy_halves, TwoHalves, *needs("minio"))

BOOST_AUTO_TEST_CASE(a_newer_run_that_is_cancelled_while_it_waits_for_the_classic_lock_drops_no_deploy) {
  const std::string key = classic.acquire({"deploy"});
  Contender newer(both, {"--group=shop", "--sequence=2", "deploy"});
  BOOST_TEST_REQUIRE(has_its_entry(newer));
  Contender older(both, {"--group=shop", "--sequence=1", "deploy"});
  BOOST_TEST_REQUIRE(older.queues_at(1));
  newer.signal(SIGTERM);
  newer.wait();
  BOOST_TEST(classic.call({"release", key}).exited(0));
  BOOST_TEST(older.holds());
}

BOOST_AUTO_TEST_CASE(
    a_caller_that_meets_a_freeze_after_the_classic_lock_gives_both_back_and_keeps_its_place) {
  const std::string key = classic.acquire({"deploy"});
  Contender first(both, {"deploy"});
  BOOST_TEST_REQUIRE(has_its_entry(first));
  Contender second(both, {"deploy"});
  BOOST_TEST_REQUIRE(second.queues_at(1));
  BOOST_TEST(mentions(both.call({"freeze", "deploy", "--reason=why"}).err, "cannot see a freeze"));
  BOOST_TEST(classic.call({"release", key}).exited(0));
  BOOST_TEST_REQUIRE(first.logs("place 1 in the queue"));
  BOOST_TEST(!first.has_held());
  BOOST_TEST(classic.finds_free("deploy"));
  BOOST_TEST(both.call({"unfreeze", "deploy"}).exited(0));
  BOOST_TEST(first.holds());
}

BOOST_AUTO_TEST_CASE(freeze_lists_a_classic_holder_and_turns_away_a_caller_that_waits_for_it) {
  classic.acquire({"--context=the old tool", "deploy"});
  const Finished frozen = both.call({"freeze", "deploy", "--reason=why", "--expires=2s"});
  BOOST_TEST(mentions(frozen.err, "the old tool still holds"));
  BOOST_TEST(omits(frozen.err, "Nobody has used"));
  Contender waiter(both, {short_lease_option, "--timeout=1h", "deploy"});
  BOOST_TEST_REQUIRE(waiter.logs("the old tool"));
  BOOST_TEST(both.call({"freeze", "deploy", "--reason=Holidays", "--expires=2h"}).exited(0));
  BOOST_TEST(waiter.wait().exited(exit_busy));
  BOOST_TEST(mentions(waiter.err(), "Holidays"));
}

BOOST_AUTO_TEST_CASE(a_reservation_that_is_shortened_after_work_under_it_ends_for_classic_callers_too) {
  const std::string key = both.acquire({"deploy"});
  BOOST_TEST(both.call({"run", "--key", key, "--", "true"}).exited(0));
  BOOST_TEST(both.call({"renew", key, "--expires=1s"}).exited(0));
  BOOST_TEST(classic.gets_soon("deploy"));
}

BOOST_AUTO_TEST_CASE(an_owner_is_not_given_a_key_while_its_first_caller_waits_for_the_classic_lock) {
  const std::string key = classic.acquire({"deploy"});
  Process first = both.start({"acquire", "--owner=ana", "deploy"});
  BOOST_TEST_REQUIRE(has_its_entry(first));
  BOOST_TEST(both.call({"acquire", "--owner=ana", "-n", "deploy"}).exited(exit_busy));
  BOOST_TEST(mentions(both.call({"release", "deploy", "--owner=ana"}).err, "still waits"));
  BOOST_TEST(classic.call({"release", key}).exited(0));
  BOOST_TEST(both.acquire({"--owner=ana", "deploy"}) == trim(first.wait().out));
}

BOOST_AUTO_TEST_CASE(an_owners_later_caller_moves_the_end_of_the_classic_lock_too) {
  both.acquire({"--owner=ana", "--expires=1m", "deploy"});
  both.acquire({"--owner=ana", "--expires=3h", "deploy"});
  const Finished refused = classic.try_lock("deploy");
  BOOST_TEST(refused.exited(exit_busy));
  BOOST_TEST((contains(refused.err, "in 3h") || contains(refused.err, "in 2h 59m")), refused.err);
}

BOOST_AUTO_TEST_CASE(an_owner_whose_classic_key_was_deleted_gets_a_new_reservation) {
  const std::string key = both.acquire({"--owner=ana", "deploy"});
  bucket.remove(key);
  BOOST_TEST(both.acquire({"--owner=ana", "-n", "deploy"}) != key);
  BOOST_TEST(classic.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_caller_that_is_cancelled_does_not_take_back_what_its_owner_has_been_given_since) {
  BOOST_TEST(direct.finds_free("deploy"));
  std::atomic<bool> may_answer = false;
  proxy.intercept(with_method("PUT"), [&](const WebRequest& grant) {
    const WebReply reply = proxy.forward(grant);
    return eventually([&] { return may_answer.load(); }) ? reply : no_reply();
  });
  Process cancelled = proxied.start({"acquire", "--owner=ana", "deploy"});
  BOOST_TEST(eventually([&] { return !record("deploy")["holders"].empty(); }));
  const std::string key = direct.acquire({"--owner=ana", "deploy"});
  cancelled.signal(SIGTERM);
  may_answer = true;
  BOOST_TEST(cancelled.wait().exited(128 + SIGTERM));
  BOOST_TEST(direct.call({"run", "--key", key, "--", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(each_order_whose_reply_is_lost_is_carried_out_once_and_reported_as_done) {
  BOOST_TEST(direct.finds_free("deploy"));
  const std::vector<std::pair<const char*, const char*>> orders{
      {"acquire deploy --owner=ana --group=shop --sequence=2", "Acquired"},
      {"acquire deploy --owner=ana", "the key is the same"},
      {"freeze deploy --reason=why --expires=1h", "is frozen by"},
      {"unfreeze deploy", "Unfroze"},
      {"release deploy --owner=ana", "Released"},
      {"unlock deploy --force --group=shop", "has forgotten"}};
  for (const auto& [line, report] : orders) {
    proxy.drop_reply(with_method("PUT"));
    const Finished done = proxied.call(split(line, ' '));
    BOOST_TEST(done.exited(0));
    BOOST_TEST(mentions(done.err, report));
    BOOST_TEST(omits(done.err, "warning"));
  }
  BOOST_TEST(proxy.faults() == std::ssize(orders));
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_grant_of_several_writes_gets_through_a_store_that_takes_one_a_second) {
  BOOST_TEST(direct.finds_free("deploy"));
  proxy.limit_writes_per_key(1s, RefusedWrites::are_free);
  const LockClient limited(proxied.store_url() + "&protocol=both");
  const std::string key = limited.acquire({"--owner=ana", "--group=shop", "--sequence=1", "deploy"});
  BOOST_TEST(limited.acquire({"--owner=ana", "deploy"}) == key);
  BOOST_TEST(proxy.faults() > 0);
}

BOOST_AUTO_TEST_CASE(a_priority_and_a_sequence_cost_no_request_and_nor_does_a_lock_that_has_had_them) {
  BOOST_TEST(direct.finds_free("deploy"));
  BOOST_TEST(requests_of(proxied, "run deploy --priority=1 --group=shop --sequence=1 -- true") == 3U);
  BOOST_TEST(requests_of(proxied, "freeze deploy --reason=why") == 2U);
  BOOST_TEST(requests_of(proxied, "unfreeze deploy") == 2U);
  BOOST_TEST(requests_of(proxied, "run deploy -- true") == 3U);
  BOOST_TEST(requests_of(proxied, "acquire deploy --owner=ana") == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
