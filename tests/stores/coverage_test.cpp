#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "stores/conformance.h"
#include "stores/schemes.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(coverage)

BOOST_AUTO_TEST_CASE(every_scheme_has_a_fixture) {
  for (const auto& scheme : known_schemes()) {
    // It differs from git+http only by TLS, which the end-to-end suites cover.
    if (scheme == "git+https") continue;
    BOOST_TEST(std::ranges::count(store_kinds(), scheme, &StoreKind::scheme) > 0,
               scheme << " has no fixture");
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
