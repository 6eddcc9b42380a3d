#include <boost/test/unit_test.hpp>

#include "stores/garage.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(ignored_conditions, *needs("garage"))

BOOST_AUTO_TEST_CASE(garage_is_refused_every_time_with_the_fix) {
  for (const auto* protocol : {"queue", "both"}) {
    const auto client = Garage::shared().new_client(protocol);
    for (int time = 0; time < 3; ++time) {
      const auto result = client.call({"run", "deploy", "--", "echo", "ran"});
      BOOST_TEST(result.exited(exit_unusable));
      BOOST_TEST(mentions(result.err, "protocol=classic"));
      BOOST_TEST(result.out == "");
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
