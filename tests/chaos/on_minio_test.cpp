#include <boost/test/unit_test.hpp>

#include "chaos/chaos.h"
#include "support/minio.h"
#include "support/needs.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(on_minio, *needs("minio"))

BOOST_AUTO_TEST_CASE(no_fault_breaks_a_promise) {
  Minio minio;
  const auto bucket = minio.new_bucket();
  const auto url = [&](int port, const std::string& protocol) {
    return bucket.store_url_via(loopback_url(port)) + "&protocol=" + protocol;
  };
  auto locks = queue_locks("both", url);
  locks.push_back({.protocol = "queue", .url = url, .has_readers = true});
  locks.push_back({.protocol = "classic", .url = url});
  BOOST_TEST(survives_chaos({minio.port(), [&] { minio.server().restart(); }}, locks));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
