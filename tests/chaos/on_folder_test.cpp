#include <boost/test/unit_test.hpp>

#include "chaos/chaos.h"
#include "support/folder_store.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(on_folder)

BOOST_AUTO_TEST_CASE(no_fault_breaks_a_promise) {
  const FolderStore store;
  BOOST_TEST(survives_chaos({}, queue_locks("queue", [&](const auto&...) { return store.url; })));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
