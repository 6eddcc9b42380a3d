#include <boost/test/unit_test.hpp>

#include <iostream>
#include <list>

#include "chaos/distances.h"
#include "chaos/job_chaos.h"
#include "support/minio.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(jobs_on_minio, *needs("node") * needs("minio") * needs_pid_namespace())

BOOST_AUTO_TEST_CASE(no_work_overlaps_the_next_holder) {
  Minio minio;
  const std::string near_url = minio.new_bucket().store_url() + "&protocol=both";
  std::list<DistantUrl> links;
  Words urls;
  for (const auto round_trip : round_trips_in_chaos())
    urls.push_back(links.emplace_back(near_url, Link{.round_trip = round_trip}).url());
  std::cout << "Jobs and other " << describe_round_trips() << "\n";
  BOOST_TEST(jobs_survive_chaos(urls));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
