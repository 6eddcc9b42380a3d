// What the run-once Action shares, and what it keeps to itself.
#include "workflows/act.h"
#include "workflows/once_jobs.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(once_results, OnceJobs, *needs("node"))

BOOST_AUTO_TEST_CASE(every_job_gets_the_output_the_named_outputs_and_the_files) {
  const auto [winner, waiter] = race(R"(linger; mkdir dist; echo built > dist/app; printf 'no line feed'
      printf 'tag=v1\nnotes<<END\na\nb\nEND\nwinner=me\n' >> "$GITHUB_OUTPUT")",
                                     {{"path", "dist"}});
  finish_script();
  for (const Leg* each : {&winner, &waiter}) {
    BOOST_TEST((*each)->wait().exited(0));
    const Values expected{{"output", "started\nno line feed"},
                          {"tag", "v1"},
                          {"notes", "a\nb"},
                          {"exit-code", "0"},
                          {"outputs", R"({"notes":"a\nb","tag":"v1","winner":"me"})"},
                          {"winner", each == &winner ? "true" : "false"}};
    BOOST_TEST(((*each)->outputs == expected));
    BOOST_TEST(each->job.workspace.read("dist/app") == "built\n");
  }
  BOOST_TEST(runs() == 1);
}

BOOST_AUTO_TEST_CASE(a_matrix_under_act_builds_once, *needs_act()) {
  Words trace = Act("run-once.yml", "", cache.variables()).trace();
  std::ranges::sort(trace);
  BOOST_TEST_REQUIRE(trace.size() == 5U);
  const std::string leg_number = trace[0].substr(trace[0].rfind(' ') + 1);
  const std::string got = fmt::format("got out-{0} tag-{0} file-{0} winner=", leg_number);
  BOOST_TEST(
      trace == Words({"built by " + leg_number, got + "false", got + "false", got + "false", got + "true"}),
      boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(replayed_text_is_never_a_command) {
  const std::string script =
      R"(for to in 1 2; do printf '::error::one\n ::stop-commands::x\na\r::set-output name=a::b\nb ##[group]c\n' >&$to; done; exit 3)";
  BOOST_TEST(mentions(leg(script)->run().out, "\n::error::one"));
  const Finished replay = leg(script)->run();
  BOOST_TEST(mentions(replay.out, "::error::one"));
  BOOST_TEST(omits(replay.out, "\n::error::one"));
  BOOST_TEST(obeyed_commands(replay.out + replay.err) == "");
}

BOOST_AUTO_TEST_CASE(a_masked_value_is_stored_only_in_outputs_and_is_masked_again) {
  const EnvChanges env{{"NPM_TOKEN", "from-the-environment"}};
  const std::string script = R"(echo ::add-mask::private; echo ::add-mask::handed-on >&2
      echo "private $NPM_TOKEN" >&2; echo token=handed-on >> "$GITHUB_OUTPUT"; echo use handed-on; exit 1)";
  BOOST_TEST(mentions(leg(script, {}, env)->run().out, "::warning::A value that the script masked"));
  BOOST_TEST(omits(everything_cached(), "private"));
  BOOST_TEST(omits(everything_cached(), "from-the-environment"));
  Leg& waiter = leg(script);
  const std::string log = waiter->run().out;
  BOOST_TEST(obeyed_commands(log) == "::add-mask::handed-on\n");
  BOOST_TEST(occurrences(log, "handed-on") == 1);
  BOOST_TEST(waiter->outputs["token"] == "handed-on");
}

BOOST_AUTO_TEST_CASE(tokens_and_signed_urls_reach_neither_the_script_nor_the_debug_log) {
  for (int job = 0; job < 2; ++job) {
    const Finished step = leg("env; touch file", {{"path", "file"}}, {{"RUNNER_DEBUG", "1"}})->run();
    BOOST_TEST(step.exited(0));
    BOOST_TEST(mentions(step.out, "/blobs/"));
    for (const char* secret : {url_signature, "runtime-token", "dummy-github-token", "INPUT_"})
      BOOST_TEST(omits(step.out, secret));
  }
}

BOOST_AUTO_TEST_CASE(output_that_a_step_cannot_carry_is_reported_in_every_job) {
  for (int job = 0; job < 2; ++job) {
    Leg& binary = leg(R"(printf 'caf\351')");
    BOOST_TEST(mentions(binary->run().out, "::warning::The script's stdout is not UTF-8"));
    BOOST_TEST(binary->outputs["output"] == "caf?");
    Leg& large = leg("seq 100000", {{"key", "large"}});
    BOOST_TEST(contains(large->run().out, "has 588895 bytes"));
    BOOST_TEST(large->outputs["output"].size() == 588895U);
  }
}

BOOST_AUTO_TEST_CASE(the_shell_and_the_working_directory_mean_what_they_do_on_a_run_step) {
  BOOST_TEST(leg("false; true")->run().exited(0));
  BOOST_TEST(leg("false; true", {{"key", "strict"}, {"shell", "bash"}})->run().exited(1));
  for (int job = 0; job < 2; ++job) {
    Leg& nested = leg("echo made > out", {{"key", "nested"}, {"working-directory", "web"}, {"path", "out"}});
    nested.job.workspace.write("web/source");
    BOOST_TEST(nested->run().exited(0));
    BOOST_TEST(nested.job.workspace.read("web/out") == "made\n");
  }
}

BOOST_AUTO_TEST_CASE(bad_inputs_are_refused_before_anything_is_sent) {
  const Values bad{{"key", " "},
                   {"run", ""},
                   {"timeout-seconds", "1h30"},
                   {"path", "../up"},
                   {"on-abandon", "maybe"},
                   {"shell", "fish"},
                   {"working-directory", "absent"}};
  for (const auto& [name, value] : bad) {
    BOOST_TEST_INFO_SCOPE(name);
    BOOST_TEST(leg("true", {{name, value}})->run().exited(exit_usage));
  }
  BOOST_TEST(cache.server().requests().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
