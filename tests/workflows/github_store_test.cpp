// The Actions with `store: github`, where git's own server stands for the job's.
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "support/dummy_keys.h"
#include "support/fault_proxy.h"
#include "support/git_server.h"
#include "workflows/act.h"
#include "workflows/job_work.h"

namespace holdfast::testing {

struct JobWithRepository {
  JobWithRepository() { prepare(job); }

  void prepare(Job& other) const {
    other.env["HOLDFAST_GIT_TOKEN"] = std::nullopt;
    other.env["GITHUB_ACTIONS"] = "true";
    other.env["GITHUB_SERVER_URL"] = own_server.url();
    other.env["GITHUB_REPOSITORY"] = repository.name;
    // The stand-in takes `github.token` from there.
    other.env["GITHUB_TOKEN"] = dummy_git_token;
  }

  const Values on_github{{"store", "github"}, {"name", "deploy"}};
  TestRepository repository = GitServer::shared().new_repository();
  FaultProxy own_server{repository.origin};
  LockClient laptop{repository.store_url()};
  Job job;
};

BOOST_FIXTURE_TEST_SUITE(github_store, JobWithRepository, *needs_git_server() * needs_own_processes())

BOOST_AUTO_TEST_CASE(a_matrix_takes_turns_with_a_command_that_names_the_repository, *needs_act()) {
  const std::string key = laptop.acquire({"deploy"});
  Act act("no-account.yml", "", {{"HOLDFAST_GIT_TOKEN", std::nullopt}}, Act::Actions::from_folders,
          {"--env=GITHUB_SERVER_URL=" + repository.origin, "--env=GITHUB_REPOSITORY=" + repository.name});
  BOOST_TEST_REQUIRE(
      eventually([&] { return laptop.status("deploy")["waiters"].size() == 4 || !act.process().running(); }));
  BOOST_TEST_REQUIRE(act.process().running(), act.process().out());
  BOOST_TEST(!act.scratch().has("trace"));
  BOOST_TEST(laptop.call({"release", key}).exited(0));
  BOOST_TEST_REQUIRE(eventually([&] { return act.scratch().has("trace"); }));
  BOOST_TEST(mentions(laptop.status("deploy")["holders"].dump(), "leg ("));
  BOOST_TEST(laptop.finds_busy("deploy"));
  act.scratch().write("go");
  BOOST_TEST(fmt::format("{}", fmt::join(act.trace(), " ")) ==
             "enter leave enter leave enter leave enter leave");
  BOOST_TEST(laptop.finds_free("deploy"));
  BOOST_TEST(repository.is_sound());
}

BOOST_AUTO_TEST_CASE(the_token_is_in_no_log_state_or_script_and_post_releases_without_the_keeper) {
  job.env["RUNNER_DEBUG"] = "1";
  BOOST_TEST(
      job.uses(root_action, merged(on_github, {{"run", "! env | grep ^INPUT_GITHUB"}})).run().exited(0));
  Step& lock = job.uses(root_action, on_github);
  BOOST_TEST_REQUIRE(lock.run().exited(0));
  BOOST_TEST(laptop.finds_busy("deploy"));
  kill(lock.keeper_pid(), SIGKILL);
  job.finish();
  BOOST_TEST(laptop.finds_free("deploy"));
  BOOST_TEST(mentions(job.log, "git-receive-pack"));
  BOOST_TEST(omits(job.log + job.summary + nlohmann::json(lock.state).dump(), dummy_git_token));
  BOOST_TEST(run_process({"grep", "-r", dummy_git_token, job.temp.path()}).exited(1));
}

BOOST_AUTO_TEST_CASE(one_job_acquires_and_another_releases) {
  Step& acquire = job.uses("acquire", on_github);
  BOOST_TEST_REQUIRE(acquire.run().exited(0));
  BOOST_TEST(job.finish().exited(0));
  BOOST_TEST(laptop.finds_busy("deploy"));
  Job last;
  prepare(last);
  BOOST_TEST(last.uses("release", {{"store", "github"}, {"key", acquire.outputs["key"]}}).run().exited(0));
  BOOST_TEST(laptop.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(run_once_shares_its_output_and_refuses_files_before_the_script) {
  const Values once{
      {"store", "github"}, {"key", "build"}, {"run", "echo >>runs; echo tag=$$ >>$GITHUB_OUTPUT"}};
  const Finished refused = job.uses("run-once", merged(once, {{"path", "out"}})).run();
  BOOST_TEST(refused.exited(exit_usage));
  BOOST_TEST(mentions(refused.out, "leave `store` out"));
  Step& winner = job.uses("run-once", once);
  Step& other = job.uses("run-once", once);
  for (Step* step : {&winner, &other}) BOOST_TEST(step->run().exited(0));
  BOOST_TEST(other.outputs.at("tag") == winner.outputs.at("tag"));
  BOOST_TEST(job.workspace.read("runs") == "\n");
}

BOOST_AUTO_TEST_CASE(a_read_only_token_is_told_of_the_permission_and_of_forks) {
  repository.git({"config", "http.receivepack", "false"});
  const Finished refused = job.uses(root_action, on_github).run();
  BOOST_TEST(refused.exited(exit_denied));
  for (const char* part : {"permissions: contents: write", "fork"}) BOOST_TEST(mentions(refused.out, part));
}

BOOST_AUTO_TEST_CASE(the_jobs_token_goes_to_no_other_server_by_name_or_by_redirect) {
  const FaultProxy other(repository.origin);
  const Finished refused =
      job.uses(root_action, {{"store", repository.store_url_via(other.url())}, {"name", "deploy"}}).run();
  BOOST_TEST(refused.exited(exit_denied));
  BOOST_TEST(mentions(refused.out, "only to the job's own server"));
  own_server.intercept(is_git_push, [&](const WebRequest& request) {
    return WebReply{.status = 307, .headers = {{"Location", other.url() + request.target}}};
  });
  BOOST_TEST(job.uses(root_action, on_github).run().exited(exit_unusable));
  BOOST_TEST_REQUIRE(other.requests().size() == 1U);
  BOOST_TEST(other.requests().front().header("authorization") == "");
}

BOOST_AUTO_TEST_CASE(a_step_with_no_store_or_a_pasted_remote_is_told_what_to_write) {
  BOOST_TEST(mentions(job.uses(root_action, {{"name", "deploy"}}).run().out, "`store: github`"));
  const Values pasted{{"store", "git@git.example:acme/shop.git"}, {"name", "deploy"}};
  BOOST_TEST(mentions(job.uses(root_action, pasted).run().out, "git+https://git.example/acme/shop."));
}

BOOST_AUTO_TEST_CASE(a_command_in_a_step_is_told_how_to_get_the_jobs_token) {
  const LockClient in_step("github", job.env);
  BOOST_TEST(mentions(in_step.try_lock("deploy").err, "HOLDFAST_GIT_TOKEN: ${{ github.token }}"));
  job.env["HOLDFAST_GIT_TOKEN"] = dummy_git_token;
  LockClient("github", job.env).acquire({"deploy"});
  BOOST_TEST(laptop.finds_busy("deploy"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
