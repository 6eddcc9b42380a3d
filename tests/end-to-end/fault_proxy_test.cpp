// The fault tests mean something only if the proxy does to a real server what it says.
#include "support/fault_proxy.h"

#include <boost/test/unit_test.hpp>

#include "support/minio.h"
#include "support/needs.h"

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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
