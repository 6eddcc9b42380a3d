// The fault tests mean something only if the proxy does to a real server what it says.
#include "support/fault_proxy.h"

#include <boost/test/unit_test.hpp>

#include "support/minio.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(fault_proxy, *needs("minio"))

BOOST_AUTO_TEST_CASE(signed_requests_pass_unchanged) {
  const FaultProxy proxy(Minio::shared().url());
  const TestBucket bucket(proxy.url());
  bucket.put("a/b c@d", "text");
  BOOST_TEST(bucket.get("a/b c@d").value_or("") == "text");
  BOOST_TEST(bucket.list("a/") == Words{"a/b c@d"});
  bucket.remove("a/b c@d");
  BOOST_TEST(!bucket.get("a/b c@d"));
  BOOST_TEST(proxy.count(with_method("PUT")) == 2);
}

BOOST_AUTO_TEST_CASE(a_write_lands_when_its_reply_is_dropped_but_not_when_it_is_refused) {
  FaultProxy proxy(Minio::shared().url());
  const TestBucket bucket(proxy.url());
  proxy.drop_reply(with_method("PUT"));
  BOOST_CHECK_THROW(bucket.put("dropped"), std::runtime_error);
  proxy.go_unreachable();
  BOOST_CHECK_THROW(bucket.put("refused"), std::runtime_error);
  proxy.recover();
  BOOST_TEST(bucket.list() == Words{"dropped"});
}

BOOST_AUTO_TEST_CASE(a_write_that_comes_too_soon_for_its_key_is_refused_and_does_not_land) {
  FaultProxy proxy(Minio::shared().url());
  const TestBucket bucket(proxy.url());
  proxy.limit_writes_per_key(1h, RefusedWrites::are_free);
  bucket.put("a", "first");
  BOOST_CHECK_EXCEPTION(bucket.put("a", "second"), std::runtime_error,
                        [](const auto& error) { return contains(error.what(), ": 429 "); });
  bucket.put("b");
  BOOST_TEST(bucket.get("a").value_or("") == "first");
  BOOST_TEST(proxy.faults() == 1);
}

BOOST_AUTO_TEST_CASE(a_key_takes_the_next_write_once_its_time_has_passed) {
  const StandIn server([](const WebRequest&) { return WebReply{}; });
  FaultProxy proxy(server.url());
  proxy.limit_writes_per_key(300ms, RefusedWrites::count);
  const auto lands = [&] { return send_web_request(proxy.url(), {.method = "PUT"}).status == 200; };
  const auto start = std::chrono::steady_clock::now();
  BOOST_TEST(lands());
  BOOST_TEST(eventually(lands));
  BOOST_TEST((std::chrono::steady_clock::now() - start >= 300ms));
}

BOOST_AUTO_TEST_CASE(a_failed_condition_uses_up_the_allowance_only_where_refused_writes_count) {
  const StandIn server([](const WebRequest&) { return WebReply{.status = 412}; });
  FaultProxy proxy(server.url());
  for (const auto& [refused, second] :
       {std::pair{RefusedWrites::are_free, 412}, {RefusedWrites::count, 429}}) {
    proxy.limit_writes_per_key(1h, refused);
    BOOST_TEST(send_web_request(proxy.url(), {.method = "PUT"}).status == 412);
    BOOST_TEST(send_web_request(proxy.url(), {.method = "PUT"}).status == second);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
