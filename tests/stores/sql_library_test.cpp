// What dblock's users do, through the library on the plain URL.
#include "holdfast/holdfast.h"
#include "support/lock_client.h"
#include "support/sql_servers.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_library, *needs_sql_servers())

using LibraryServers = std::tuple<Postgres, Mariadb>;

BOOST_AUTO_TEST_CASE_TEMPLATE(a_lock_is_taken_once_and_released_once, Server, LibraryServers) {
  const Store store(Server::shared().new_database().url());
  auto first = store.try_lock("report").value();
  BOOST_TEST(!store.try_lock("report"));
  BOOST_TEST(store.try_lock("another report").has_value());
  BOOST_TEST(first.release());
  const auto second = store.try_lock("report").value();
  BOOST_TEST(!first.release());
  BOOST_TEST(!store.try_lock("report"));
  BOOST_TEST((second.fence() > first.fence()));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_ttl_frees_a_lock_that_was_never_released, Server, LibraryServers) {
  const Store store(Server::shared().new_database().url(), {.default_ttl = 2s});
  const auto forgotten = store.try_lock("report").value();
  BOOST_TEST(store.lock("report", patience).has_value());
  BOOST_TEST(!forgotten.held());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_key_function_makes_names_one_lock, Server, LibraryServers) {
  const std::string url = Server::shared().new_database().url();
  const Store store(url, {.key_function = [](const std::string& name) { return std::ssize(name); }});
  const auto guard = store.try_lock("four").value();
  BOOST_TEST(!store.try_lock("five"));
  BOOST_TEST(store.try_lock("six").has_value());
  BOOST_TEST(LockClient(url).call({"acquire", "-n", "advisory-key=4"}).exited(exit_busy));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
