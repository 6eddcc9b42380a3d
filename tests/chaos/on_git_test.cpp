#include <boost/test/unit_test.hpp>

#include "chaos/chaos.h"
#include "support/git_server.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(on_git, *needs_git_server())

BOOST_AUTO_TEST_CASE(no_fault_breaks_a_promise) {
  GitServer git;
  const TestRepository repository = git.new_repository();
  const auto url = [&](int port, const std::string& /*protocol*/) {
    return repository.store_url_via(loopback_url(port));
  };
  BOOST_TEST(survives_chaos({git.port(), [&] { git.server().restart(); }}, queue_locks("queue", url)));
  BOOST_TEST(repository.is_sound());
  BOOST_TEST(repository.refs().size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
