// Workflows written for aws-s3-lock-action, with only the `uses` line changed.
#include <boost/test/unit_test.hpp>

#include "support/needs.h"
#include "support/old_action.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

struct BucketInput : S3Lock {
  Step& add(Job& to, const std::string& action, const Values& inputs) const {
    to.env["AWS_ENDPOINT_URL"] = bucket.endpoint();
    return to.uses(action, merged({{"bucket", bucket.name()}}, inputs));
  }

  OldAction old{bucket};
};

BOOST_FIXTURE_TEST_SUITE(bucket_input, BucketInput, *needs("minio") * needs("node"))

BOOST_AUTO_TEST_CASE(a_job_waits_for_the_old_action_and_then_keeps_it_out) {
  const auto theirs = old.try_lock().value();
  Step& lock = add(job, root_action, {{"name", "deploy"}, {"context", "Deploy #41"}});
  BOOST_TEST_REQUIRE(lock.start().prints("the old Action"));
  bucket.remove(theirs);
  BOOST_TEST_REQUIRE(lock.wait().exited(0));
  BOOST_TEST(bucket.get(lock.outputs.at("key")).value_or("") == "Deploy #41");
  BOOST_TEST(!old.try_lock());
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(bucket.list("deploy.").empty());
}

BOOST_AUTO_TEST_CASE(names_are_the_old_actions_own) {
  BOOST_TEST(add(job, root_action, {}).run().exited(0));
  BOOST_TEST(bucket.list("Deploy/ship.").size() == 1U);
  BOOST_TEST(add(job, root_action, {{"name", "staging, db"}}).run().exited(0));
  BOOST_TEST(bucket.list("staging, db.").size() == 1U);
  BOOST_TEST(add(job, root_action, {{"name", ""}}).run().exited(exit_usage));
}

BOOST_AUTO_TEST_CASE(a_job_takes_its_own_lock_again_once_that_has_expired) {
  BOOST_TEST(add(job, root_action, {{"name", "deploy"}, {"expires", "5s"}}).run().exited(0));
  BOOST_TEST(add(job, root_action, {{"name", "deploy"}, {"timeout", "10s"}}).run().exited(0));
  BOOST_TEST(job.finish().exited(0));
  Job next;
  BOOST_TEST(add(next, root_action, {{"name", "deploy"}, {"timeout", "0s"}}).run().exited(0));
  BOOST_TEST(next.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_key_of_the_old_action_is_kept_alive_and_released) {
  const auto key = old.try_lock().value();
  BOOST_TEST(add(job, root_action, {{"key", key}}).run().exited(0));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(!old.try_lock());
  Job last;
  Step& release = add(last, "release", {{"key", key}});
  BOOST_TEST(release.run().exited(0));
  BOOST_TEST(release.outputs.at("released") == "true");
  BOOST_TEST(bucket.list("deploy.").empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
