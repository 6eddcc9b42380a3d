// What the run-once Action shares, and what it keeps to itself.
#include <fmt/core.h>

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

BOOST_AUTO_TEST_CASE(tokens_and_signed_urls_reach_neither_the_script_nor_the_debug_log) {
  for (int job = 0; job < 2; ++job) {
    const Finished step = leg("env >&2; touch file", {{"path", "file"}}, {{"RUNNER_DEBUG", "1"}})->run();
    BOOST_TEST(step.exited(0));
    BOOST_TEST(mentions(step.out, "/blobs/"));
    for (const char* secret : {url_signature, "runtime-token", "dummy-github-token", "INPUT_"})
      BOOST_TEST(omits(step.out + step.err, secret));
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
  BOOST_TEST(leg("false; true", {{"shell", "bash {0}"}})->run().exited(0));
  BOOST_TEST(leg("false | true", {{"key", "strict"}, {"shell", "bash"}})->run().exited(1));
  for (int job = 0; job < 2; ++job) {
    Leg& nested = leg("echo made > out", {{"key", "nested"}, {"working-directory", "web"}, {"path", "out"}});
    nested.job.workspace.write("web/source");
    BOOST_TEST(nested->run().exited(0));
    BOOST_TEST(nested.job.workspace.read("web/out") == "made\n");
  }
}

BOOST_AUTO_TEST_CASE(a_script_stops_at_its_first_failing_command_and_no_success_is_kept) {
  const Finished failed = leg("(exit 2)\necho built")->run();
  BOOST_TEST(failed.exited(2));
  BOOST_TEST(mentions(failed.out, "`shell: bash {0}`"));
  Leg& again = leg("false | true; [[ -n $BASH_VERSION ]]; echo mended", {}, rerun);
  BOOST_TEST(again->run().exited(0));
  BOOST_TEST(again->outputs["output"] == "mended\n");
}

BOOST_AUTO_TEST_CASE(without_bash_the_script_runs_in_sh_and_stops_at_a_failure) {
  const ScratchDir programs;
  for (const char* name : {"sh", "node"}) create_symlink(find_program(name).value(), programs / name);
  BOOST_TEST(leg("(exit 2); true", {}, {{"PATH", programs.path()}})->run().exited(2));
}

BOOST_AUTO_TEST_CASE(quotes_and_braces_in_shell_are_read_as_the_runner_reads_them) {
  const Values shells{{"escaped", R"(bash -c "X=\"a b\"; . {0}")"},
                      {"doubled", R"(bash -c "X=""a b""; . {0}")"},
                      {"braces", R"(bash -c "X=${{UNSET:-a b}}; . {0}")"},
                      {"empty word", R"(bash -c "X=$1; . $2" "" "a b" {0})"}};
  for (const auto& [key, shell] : shells) {
    Leg& each = leg("echo \"$X\"", {{"key", key}, {"shell", shell}});
    BOOST_TEST(each->run().exited(0));
    BOOST_TEST(each->outputs["output"] == "a b\n", shell);
  }
}

BOOST_AUTO_TEST_CASE(every_job_gets_the_outputs_as_the_runner_would_have_set_them) {
  const std::string script =
      R"(echo '::set-output name=printed::a%0Ab'; echo '::set-output name=version::oldest'
      printf 'version=old\nVERSION=new\n' >> "$GITHUB_OUTPUT")";
  for (int job = 0; job < 2; ++job) {
    Leg& each = leg(script);
    BOOST_TEST(each->run().exited(0));
    BOOST_TEST(each->outputs["version"] == "new");
    BOOST_TEST(each->outputs["outputs"] == R"({"printed":"a\nb","version":"new"})");
  }
}

BOOST_AUTO_TEST_CASE(the_users_own_state_and_input_variables_reach_the_script) {
  const EnvChanges env{{"STATE_BUCKET", "a"}, {"STATE_dir", "b"}, {"INPUT_FILE", "c"}, {"INPUT_SLOTS", "d"}};
  Leg& once = leg("echo $STATE_BUCKET $STATE_dir $INPUT_FILE $INPUT_SLOTS $INPUT_KEY", {}, env);
  BOOST_TEST(once->run().exited(0));
  BOOST_TEST(once->outputs["output"] == "a b c d\n");

  const Values locked{{"name", "deploy"}, {"run", "echo \"<$STATE_BUCKET $INPUT_FILE $INPUT_NAME>\""}};
  BOOST_TEST(mentions(once.job.uses(root_action, merged(with_store, locked)).run().out, "<a c >"));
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
