// What the run-once Action keeps out of the cache, and what it has other jobs mask.
#include "workflows/once_jobs.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(once_secrets, OnceJobs, *needs("node"))

const EnvChanges secret_variables{{"NPM_TOKEN", "npm-dummy-value"},
                                  {"DATABASE_URL", "postgres://app:dummy%2Fphrase@127.0.0.1/shop"}};

BOOST_AUTO_TEST_CASE(a_masked_value_in_a_named_output_is_withheld_and_every_job_fails) {
  const std::string script =
      R"(echo ::add-mask::private; printf 'token=private\ntag=v1\n' >> "$GITHUB_OUTPUT")";
  for (int job = 0; job < 2; ++job) {
    Leg& each = leg(script);
    const Finished step = each->run();
    BOOST_TEST(step.exited(exit_usage));
    BOOST_TEST(mentions(step.out, "Its output \"token\" holds a value that the script masked"));
    BOOST_TEST(mentions(step.out, "set `store`"));
    BOOST_TEST(!each->outputs.contains("token"));
    BOOST_TEST(each->outputs["outputs"] == R"({"tag":"v1"})");
  }
  BOOST_TEST(runs() == 1);
  for (const char* form : {"private", "masks_base64"}) BOOST_TEST(omits(everything_cached(), form));
}

BOOST_AUTO_TEST_CASE(stdout_with_the_value_of_a_secret_variable_is_withheld) {
  const Values leaks{{"echo $NPM_TOKEN", "npm-dummy-value"},
                     {"echo $NPM_TOKEN; exit 3", "npm-dummy-value"},
                     {"echo $NPM_TOKEN; echo malformed >> $GITHUB_OUTPUT", "npm-dummy-value"},
                     {"printf user:$NPM_TOKEN | base64", "dXNlcjpucG0tZHVtbXktdmFsdWU"},
                     {"printenv DATABASE_URL", "dummy%2Fphrase"}};
  for (const auto& [script, secret] : leaks) {
    BOOST_TEST_INFO_SCOPE(script);
    Leg& winner = leg(script, {{"key", std::to_string(legs.size())}}, secret_variables);
    const Finished step = winner->run();
    BOOST_TEST(step.exit_code != 0);
    BOOST_TEST(mentions(step.out, "set `store`"));
    BOOST_TEST(winner->outputs["output"] == "");
    BOOST_TEST(omits(everything_cached(), secret));
  }
}

BOOST_AUTO_TEST_CASE(a_mask_command_and_values_that_only_look_secret_are_harmless) {
  const EnvChanges env{
      {"CACHE_KEY", "linux-node-24"}, {"POSTGRES_PASSWORD", "postgres"}, {"TOKEN_FILE", "/run/identity"}};
  for (int job = 0; job < 2; ++job) {
    Leg& each = leg("echo ::add-mask::mask; echo $CACHE_KEY $POSTGRES_PASSWORD $TOKEN_FILE", {}, env);
    BOOST_TEST(each->run().exited(0));
    BOOST_TEST(each->outputs["output"] == "::add-mask::***\nlinux-node-24 postgres /run/identity\n");
  }
}

BOOST_AUTO_TEST_CASE(a_file_that_holds_a_secret_is_not_shared_through_the_cache) {
  const std::string script = "mkdir dist; echo _authToken=$NPM_TOKEN > dist/.npmrc";
  const Finished step = leg(script, {{"path", "dist"}}, secret_variables)->run();
  BOOST_TEST(step.exited(1));
  BOOST_TEST(mentions(step.out, "\"dist/.npmrc\" holds the value of NPM_TOKEN"));
  BOOST_TEST(mentions(step.out, "set `store`"));
  BOOST_TEST(omits(everything_cached(), "npm-dummy-value"));
  BOOST_TEST(leg(script, merged(with_store, {{"path", "dist"}}), secret_variables)->run().exited(0));
}

BOOST_AUTO_TEST_CASE(a_key_that_holds_a_secret_is_refused) {
  BOOST_TEST(leg("true", {{"key", "build-npm-dummy-value"}}, secret_variables)->run().exited(exit_usage));
  BOOST_TEST(cache.server().requests().empty());
}

BOOST_AUTO_TEST_CASE(the_cache_gets_no_stderr_and_waiters_get_the_winners_link) {
  const std::string script = "echo cannot reach $DATABASE_URL >&2; exit 3";
  BOOST_TEST(leg(script, {}, secret_variables)->run().exited(3));
  for (const char* part : {"cannot reach", "phrase"}) BOOST_TEST(omits(everything_cached(), part));
  const Finished told = leg(script)->run();
  BOOST_TEST(told.exited(3));
  BOOST_TEST(mentions(told.out, "https://github.test/acme/shop/actions/runs/900/job/1"));
}

BOOST_AUTO_TEST_CASE(a_store_shares_secrets_in_outputs_masked_and_keeps_them_out_of_stderr) {
  const std::string script = R"(echo ::add-mask::private; echo ::add-mask::handed-on >&2
      echo "private $DATABASE_URL" >&2; echo token=handed-on >> "$GITHUB_OUTPUT"; echo use $NPM_TOKEN; exit 1)";
  BOOST_TEST(leg(script, with_store, secret_variables)->run().exited(1));
  for (const char* part : {"private", "phrase"}) BOOST_TEST(omits(shared.read("store/build@result"), part));
  Leg& waiter = leg(script, with_store);
  const std::string log = waiter->run().out;
  BOOST_TEST(obeyed_commands(log) == "::add-mask::handed-on\n::add-mask::npm-dummy-value\n");
  BOOST_TEST(occurrences(log, "npm-dummy-value") == 1);
  BOOST_TEST(mentions(log, "127.0.0.1/shop"));
  BOOST_TEST(waiter->outputs["token"] == "handed-on");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
