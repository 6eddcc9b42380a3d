#include <boost/test/unit_test.hpp>

#include "chaos/chaos.h"
#include "support/sql_servers.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(on_mariadb, *needs_sql_servers())

BOOST_AUTO_TEST_CASE(no_fault_breaks_a_promise) {
  Mariadb server;
  const auto database = server.new_database();
  const auto url = [&](int port, const std::string& protocol) {
    return database.through(port).url("protocol=" + protocol);
  };
  auto locks = queue_locks("queue", url);
  locks.push_back({.protocol = "classic", .url = url, .advisory = true});
  locks.push_back({.protocol = "both", .url = url, .has_readers = true});
  BOOST_TEST(survives_chaos({database.port, [&] { server.restart(); }}, locks));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
