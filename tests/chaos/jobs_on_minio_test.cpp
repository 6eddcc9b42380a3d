#include <boost/test/unit_test.hpp>

#include "chaos/job_chaos.h"
#include "support/minio.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(jobs_on_minio, *needs("node") * needs("minio") * needs_pid_namespace())

BOOST_AUTO_TEST_CASE(no_work_overlaps_the_next_holder) {
  Minio minio;
  BOOST_TEST(jobs_survive_chaos(minio.new_bucket().store_url() + "&protocol=both"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
