// Late requests and wrong clocks, each of which gives two holders in a lock that sorts keys by client time.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/turns.h"
#include "support/wrong_clock.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(late_and_skewed, ProxiedBucket, *needs("minio"))

LockClient with_clock_offset(const TestBucket& bucket, const std::string& offset) {
  return LockClient(bucket.store_url(), wrong_clock(offset));
}

BOOST_AUTO_TEST_CASE(a_contender_whose_writes_are_late_never_overlaps) {
  proxy.delay_request(with_method("PUT"), 300ms);
  Turns turns;
  turns.add(proxied, {"deploy"}, "0.5");
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.faults() > 0; }));
  for (const auto* client : {&direct, &proxied, &direct}) turns.add(*client, {"deploy"}, "0.5");
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.fences_rose());
}

BOOST_AUTO_TEST_CASE(a_grant_that_arrives_after_anothers_is_refused) {
  BOOST_TEST_REQUIRE(direct.finds_free("deploy"));
  const auto overtaken = [this](const WebRequest& grant) {
    direct.acquire({"--context=overtaker", "deploy"});
    return proxy.forward(grant);
  };
  proxy.intercept(with_method("PUT"), overtaken);
  BOOST_TEST(proxied.finds_busy("deploy"));
  const auto holders = record("deploy").at("holders");
  BOOST_TEST_REQUIRE(holders.size() == 1U);
  BOOST_TEST(holders[0].at("context") == "overtaker");
}

BOOST_AUTO_TEST_CASE(a_grant_whose_reply_comes_after_its_lease_starts_nothing) {
  BOOST_TEST_REQUIRE(direct.finds_free("deploy"));
  const auto answered_late = [this](const WebRequest& grant) {
    WebReply reply = proxy.forward(grant);
    direct.acquire({"--timeout=40s", "deploy"});
    return reply;
  };
  proxy.intercept(with_method("PUT"), answered_late);
  const auto late = proxied.call({"run", "-n", "--lease=1s", "deploy", "--", "echo", "ran"});
  BOOST_TEST(late.exited(exit_busy));
  BOOST_TEST(late.out == "");
}

BOOST_AUTO_TEST_CASE(contenders_with_slow_and_fast_clocks_never_overlap, *needs_wrong_clock()) {
  Turns turns;
  turns.add(direct, {"deploy"}, "0.5");
  for (const auto* offset : {"-2s", "+5m", "-5m"})
    turns.add(with_clock_offset(bucket, offset), {"deploy"}, "0.3");
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.fences_rose());
}

BOOST_AUTO_TEST_CASE(a_fast_clock_does_not_take_a_live_lease_for_expired, *needs_wrong_clock()) {
  Contender holder(direct, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(with_clock_offset(bucket, "+5m").finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_slow_clock_does_not_write_a_lease_that_is_already_over, *needs_wrong_clock()) {
  Contender holder(with_clock_offset(bucket, "-5m"), {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(direct.finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
