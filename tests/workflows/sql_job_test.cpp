// The root Action on advisory locks, whose connection lives in the keeper.
#include "support/sql_servers.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_job, *needs("node") * needs_sql_servers())

using SqlServers = std::tuple<Postgres, Mariadb>;

BOOST_AUTO_TEST_CASE_TEMPLATE(the_lock_is_held_until_post_and_the_password_is_kept_nowhere, Server,
                              SqlServers) {
  const DeployLock deploy(Server::shared().new_database().url());
  Job job;
  Step& lock = job.uses(root_action, deploy.with());
  const Finished main = lock.run();
  BOOST_TEST_REQUIRE(main.exited(0));
  BOOST_TEST(deploy.is_busy());
  std::string seen =
      lock.pre.out + main.out + main.err + read_file("/proc/" + lock.state.at("keeper-pid") + "/cmdline");
  for (const auto& [name, value] : merged(lock.state, lock.outputs)) seen += value;
  const Finished post = job.finish();
  BOOST_TEST(post.exited(0));
  BOOST_TEST(deploy.is_free());
  BOOST_TEST(omits(seen + post.out + job.summary, "hunter2"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_later_step_releases_it_early, Server, SqlServers) {
  const DeployLock deploy(Server::shared().new_database().url());
  Job job;
  Step& lock = job.uses(root_action, deploy.with({{"advisory-key", "42"}}));
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  const Words try_its_key{"run", "-n", "--advisory-key=42", "--", "true"};
  BOOST_TEST(deploy.call(try_its_key).exited(exit_busy));
  Step& release = job.uses("release", {{"key", lock.outputs["key"]}});
  BOOST_TEST(release.run().exited(0));
  BOOST_TEST(release.outputs["released"] == "true");
  BOOST_TEST(deploy.call(try_its_key).exited(0));
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
