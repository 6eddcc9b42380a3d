// Stores that are slow to reach, slow to carry bytes, strict about writes, or at odds with themselves.
#include <set>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/tcp_relay.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(slow_stores, ProxiedBucket, *needs("minio"))

// A silent first name server delays each new connection in this way.
BOOST_AUTO_TEST_CASE(a_connection_that_takes_over_five_seconds_gets_a_longer_try) {
  std::mutex noting;
  std::set<int> connections;
  const auto opens_a_connection = [&](const WebRequest& request) {
    const std::lock_guard guard(noting);
    return connections.insert(request.connection).second;
  };
  proxy.delay_request(opens_a_connection, 5200ms);
  BOOST_TEST(proxied.call({"run", "-w", "120", "deploy", "--", "true"}).exited(0));
  BOOST_TEST(proxy.faults() == 2);
  proxy.recover();
}

BOOST_AUTO_TEST_CASE(a_large_result_is_given_time_for_its_size) {
  const TcpRelay narrow(Minio::shared().port(), {.bytes_a_second = 100'000});
  const LockClient client(bucket.store_url_via(narrow.url()));
  const Words once{"once", "build", "--", "sh", "-c", "head -c 1600000 /dev/zero | tr '\\0' x"};
  BOOST_TEST_REQUIRE(client.start(once).wait(2min).exit_code == 0);
  const Finished second = client.start({"once", "build", "--", "false"}).wait(2min);
  BOOST_TEST(second.exit_code == 0, second.err);
  BOOST_TEST(second.out.size() == 1'600'000U);
}

BOOST_AUTO_TEST_CASE(the_probes_pass_where_failed_conditions_count_toward_a_write_limit) {
  proxy.limit_writes_per_key(1s, RefusedWrites::count);
  BOOST_TEST(proxied.finds_free("deploy"));
  BOOST_TEST(proxied.call({"check"}).exited(0));
  BOOST_TEST(proxy.faults() > 0);
}

BOOST_AUTO_TEST_CASE(a_record_that_is_both_missing_and_there_is_not_a_busy_lock) {
  proxy.answer(with_method("GET"),
               {404, "<Error><Code>NoSuchKey</Code></Error>", {{"date", "Mon, 04 Jan 2027 09:00:00 GMT"}}},
               FaultProxy::always);
  proxy.answer(with_method("PUT"), {412}, FaultProxy::always);
  const Finished tried = proxied.try_lock("deploy");
  BOOST_TEST(tried.exited(exit_unusable));
  BOOST_TEST(mentions(tried.err, "contradicts itself"));
  BOOST_TEST(mentions(tried.err, "does not exist"));
}

BOOST_AUTO_TEST_CASE(writes_that_fail_while_nobody_else_writes_are_not_a_busy_lock) {
  BOOST_TEST_REQUIRE(direct.finds_free("deploy"));
  for (const int status : {409, 429}) {
    proxy.answer(with_method("PUT"), {status}, FaultProxy::always);
    BOOST_TEST(proxied.try_lock("deploy").exited(exit_unreachable));
    proxy.recover();
  }
}

BOOST_AUTO_TEST_CASE(a_release_gives_up_on_a_key_that_is_deleted_and_yet_listed) {
  const LockClient classic(bucket.store_url_via(proxy.url()) + "&protocol=classic");
  const std::string key = classic.acquire({"deploy"});
  proxy.answer(with_method("DELETE"), {204}, FaultProxy::always);
  const Finished release = classic.start({"release", key}).wait(2min);
  BOOST_TEST(release.exited(exit_unreachable));
  BOOST_TEST(mentions(release.err, "kept disagreeing"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
