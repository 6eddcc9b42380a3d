#include <boost/test/unit_test.hpp>

#include "chaos/job_chaos.h"
#include "support/folder_store.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(jobs_on_folder, *needs("node") * needs_pid_namespace())

BOOST_AUTO_TEST_CASE(no_work_overlaps_the_next_holder) {
  const FolderStore store;
  BOOST_TEST(jobs_survive_chaos({store.url}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
