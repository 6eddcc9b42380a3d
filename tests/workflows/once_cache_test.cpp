// The run-once Action and the cache service: its faults, its scopes and its other clients.
#include "os/system.h"
#include "workflows/once_jobs.h"
#include "workflows/once_old_action.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(once_cache, OnceJobs, *needs("node"))

std::filesystem::path node_modules() { return environment("HOLDFAST_TEST_NODE_MODULES").value_or(""); }

BOOST_AUTO_TEST_CASE(the_official_client_saves_and_restores_through_the_stand_in,
                     *needs_that(exists(node_modules() / "@actions/cache"),
                                 "@actions/cache is not installed")) {
  const ScratchDir temp;
  EnvChanges env = cache.variables();
  env.insert({{"RUNNER_TEMP", temp.path()}, {"GITHUB_WORKSPACE", shared.path()}});
  shared.write("data/file", "saved");
  const std::string script = R"(
      const cache = await import(process.argv[1]);
      await cache.saveCache(['data'], 'deps-1');
      console.log('again:', await cache.saveCache(['data'], 'deps-1'));
      (await import('node:fs')).rmSync('data', { recursive: true });
      console.log('miss:', await cache.restoreCache(['data'], 'other'));
      console.log('hit:', await cache.restoreCache(['data'], 'deps-2', ['deps-']));)";
  const Finished client = run_process(
      {"node", "--input-type=module", "-e", script, node_modules() / "@actions/cache/lib/cache.js"},
      {.env = env, .cwd = shared.path()});
  BOOST_TEST(client.exited(0));
  for (const char* line : {"again: -1", "miss: undefined", "hit: deps-1"})
    BOOST_TEST(mentions(client.out, line));
  BOOST_TEST(shared.read("data/file") == "saved");
}

BOOST_AUTO_TEST_CASE(a_success_of_the_old_action_is_reused) {
  OldOnceAction{cache.server().url()}.store(0, "theirs\n");
  Leg& ours = leg("echo ours");
  BOOST_TEST(ours->run().exited(0));
  BOOST_TEST(ours->outputs["output"] == "theirs\n");
  BOOST_TEST(runs() == 0);
}

BOOST_AUTO_TEST_CASE(a_failure_of_the_old_action_does_not_block_the_key) {
  OldOnceAction{cache.server().url()}.store(1, "");
  BOOST_TEST(leg("true")->run().exited(0));
  BOOST_TEST(runs() == 1);
}

BOOST_AUTO_TEST_CASE(the_old_action_can_reuse_a_success) {
  BOOST_TEST(leg("echo ours")->run().exited(0));
  const nlohmann::json envelope = OldOnceAction{cache.server().url()}.reuse();
  BOOST_TEST((envelope.at("exit") == 0 && envelope.at("output") == "ours\n"));
}

BOOST_AUTO_TEST_CASE(neither_another_ref_nor_a_longer_key_is_taken_for_ours) {
  BOOST_TEST(leg("true", {{"key", "build-10"}})->run().exited(0));
  BOOST_TEST(leg("true", {{"key", "build-1"}})->run().exited(0));
  BOOST_TEST(leg("true", {{"key", "build-1"}}, cache.variables("refs/heads/topic"))->run().exited(0));
  BOOST_TEST(leg("true", {{"key", " build-1\n"}})->run().exited(0));
  BOOST_TEST(runs() == 3);
}

BOOST_AUTO_TEST_CASE(passing_faults_of_the_service_are_ridden_out) {
  cache.service()->lose_replies_to = {"/claim", "/files/", "/result/"};
  cache.service()->throttled_requests = 1;
  cache.service()->finalize_404s = 2;
  Leg& winner = leg("linger; echo made > file", {{"path", "file"}});
  BOOST_TEST_REQUIRE(winner->start().prints("started"));
  cache.let_pass(2h);
  finish_script();
  BOOST_TEST(winner->wait().exited(0));
  BOOST_TEST(cache.service()->lose_replies_to.empty());

  cache.service()->blob_404s = 1;
  Leg& waiter = leg("false", {{"path", "file"}});
  BOOST_TEST(waiter->run().exited(0));
  BOOST_TEST(waiter.job.workspace.read("file") == "made\n");
}

BOOST_AUTO_TEST_CASE(a_cache_that_cannot_serve_says_why_and_runs_nothing) {
  const auto refusal = [&](const EnvChanges& env, int exit_code) {
    const Finished step = leg("true", {}, env)->run();
    BOOST_TEST(step.exited(exit_code));
    return step.out;
  };
  BOOST_TEST(
      mentions(refusal({{"ACTIONS_RUNTIME_TOKEN", cache_token(main_ref, true)}}, exit_denied), "cache-mode"));
  BOOST_TEST(mentions(refusal({{"ACTIONS_CACHE_MODE", "none"}}, exit_denied), "cache-mode"));
  BOOST_TEST(mentions(refusal({{"ACTIONS_RUNTIME_TOKEN", std::nullopt}}, exit_usage), "holdfast once"));
  BOOST_TEST(mentions(refusal({{"ACTIONS_RESULTS_URL", std::nullopt}}, exit_unusable), "only v1"));
  cache.service()->full = true;
  BOOST_TEST(mentions(refusal({}, exit_unusable), "is full"));
  cache.service()->has_version_2 = false;
  BOOST_TEST(mentions(refusal({}, exit_unusable), "only v1"));
  BOOST_TEST(runs() == 0);
}

BOOST_AUTO_TEST_CASE(a_server_that_answers_a_duplicate_with_200_is_not_waited_on) {
  cache.service()->refuses_duplicates_with_200 = true;
  cache.service()->lose_replies_to = {"/claim"};
  BOOST_TEST(mentions(leg("true")->run().out, "self-hosted cache server"));
  BOOST_TEST(runs() == 0);
}

BOOST_AUTO_TEST_CASE(a_cache_that_cannot_keep_jobs_apart_is_refused_even_for_a_job_alone) {
  const auto check_refusal = [&](const char* key, const EnvChanges& env) {
    const Finished step = leg("true", {{"key", key}}, env)->run();
    BOOST_TEST(step.exit_code != 0);
    BOOST_TEST(mentions(step.out, "Set `store`"));
  };
  const EnvChanges gitea{{"GITEA_ACTIONS", "true"}};
  check_refusal("on Gitea", gitea);
  BOOST_TEST(cache.server().requests().empty());
  cache.service()->refuses_duplicates_with_200 = true;
  check_refusal("no 409", {});
  cache.service()->grants_duplicates = true;
  check_refusal("reserved twice", {});
  BOOST_TEST(runs() == 0);
  BOOST_TEST(leg("true", with_store, gitea)->run().exited(0));
}

BOOST_AUTO_TEST_CASE(an_archive_that_cannot_be_reserved_is_a_failure_and_a_rerun_shares_it) {
  cache.service()->taken_keys = {"/files/"};
  for (int job = 0; job < 2; ++job) {
    const Finished step = leg("echo made > file", {{"path", "file"}})->run();
    BOOST_TEST_REQUIRE(step.exited(1));
    BOOST_TEST(mentions(step.out, "is reserved already"));
  }
  cache.service()->taken_keys.clear();
  BOOST_TEST(leg("echo made > file", {{"path", "file"}}, rerun)->run().exited(0));
  Leg& later = leg("false", {{"path", "file"}}, later_run);
  BOOST_TEST(later->run().exited(0));
  BOOST_TEST(later.job.workspace.read("file") == "made\n");
}

BOOST_AUTO_TEST_CASE(a_read_only_job_can_still_reuse_a_success) {
  BOOST_TEST(leg("true")->run().exited(0));
  BOOST_TEST(leg("false", {},
                 {{"ACTIONS_RUNTIME_TOKEN", cache_token(main_ref, true)}, {"ACTIONS_CACHE_MODE", "read"}})
                 ->run()
                 .exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
