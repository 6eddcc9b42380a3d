// A keeper that cannot see its runner, and so cannot see it die, ends with the job's runtime token.
#include <csignal>

#include "workflows/job_container.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(unseen_runner, WorkingJob, *needs("node") * needs_own_processes())

/// A JWT with a dummy signature, which is valid from now on.
std::string runtime_token_for(std::chrono::seconds life) {
  const char* script = R"(
    const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const nbf = Math.floor(Date.now() / 1000);
    const claims = {scp: 'Actions.Results:900:77', nbf, exp: nbf + Number(process.argv[1])};
    console.log([part({typ: 'JWT', alg: 'RS256'}), part(claims), part('dummy')].join('.'));)";
  const Finished node = run_process({"node", "-e", script, std::to_string(life.count())});
  BOOST_TEST_REQUIRE(node.exited(0));
  return trim(node.out);
}

void hold_with_token(Job& job, const DeployLock& deploy, const std::string& name, std::chrono::seconds life) {
  job.env["ACTIONS_RUNTIME_TOKEN"] = runtime_token_for(life);
  BOOST_TEST_REQUIRE(job.uses(root_action, deploy.with({{"name", name}, {"lease", "4s"}})).run().exited(0));
}

BOOST_AUTO_TEST_CASE(the_lock_frees_itself_after_the_token_has_expired_and_only_in_a_container) {
  const JobContainer container;
  Job on_the_host;
  hold_with_token(on_the_host, deploy, "on-the-host", 3s);
  Job with_time_left;
  with_time_left.container = container.entry();
  hold_with_token(with_time_left, deploy, "with-time-left", 6h);

  job.container = container.entry();
  hold_with_token(job, deploy, "deploy", 5s);
  BOOST_TEST(deploy.is_busy());
  kill(job.worker.pid(), SIGKILL);
  BOOST_TEST(deploy.call({"run", "--timeout=20s", "deploy", "--", "true"}).exited(0));

  BOOST_TEST(deploy.is_busy("on-the-host"));
  BOOST_TEST(deploy.is_busy("with-time-left"));
  BOOST_TEST(on_the_host.finish().exited(0));
  BOOST_TEST(with_time_left.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
