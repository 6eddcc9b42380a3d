#include <boost/test/unit_test.hpp>

#include "chaos/chaos.h"
#include "support/dynalite.h"
#include "support/needs.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(on_dynalite, *needs("dynalite"))

BOOST_AUTO_TEST_CASE(no_fault_breaks_a_promise) {
  Dynalite dynalite;
  const auto table = dynalite.new_table();
  const auto url = [&](int port, const std::string& protocol) {
    return table.store_url_via(loopback_url(port)) + "&protocol=" + protocol;
  };
  auto locks = queue_locks("queue", url);
  locks.push_back({.protocol = "both", .url = url});
  locks.push_back({.protocol = "classic", .url = url});
  BOOST_TEST(survives_chaos({dynalite.port(), [&] { dynalite.server().restart(); }}, locks));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
