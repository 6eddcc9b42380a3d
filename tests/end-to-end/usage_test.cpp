// The command line as people use it.
#include <boost/test/unit_test.hpp>

#include <csignal>
#include <regex>

#include "support/folder_store.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(usage, FolderStore)

BOOST_AUTO_TEST_CASE(with_no_configuration_it_uses_the_state_folder_and_says_so) {
  const auto result = run_holdfast({"run", "demo", "--", "echo", "held"}, {.env = {{"HOME", folder.path()}}});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(result.out == "held\n");
  BOOST_TEST(mentions(result.err, (folder / ".local/state/holdfast").string()));
  BOOST_TEST(folder.has(".local/state/holdfast/demo@holdfast"));
}

BOOST_AUTO_TEST_CASE(the_flag_beats_the_variable_which_beats_the_default) {
  EnvChanges env{{"HOME", folder.path()}};
  BOOST_TEST(run_holdfast({"acquire", "a"}, {.env = env}).exited(0));
  env["HOLDFAST_STORE"] = url + "/variable";
  BOOST_TEST(run_holdfast({"acquire", "b"}, {.env = env}).exited(0));
  BOOST_TEST(run_holdfast({"acquire", "--store", url + "/flag", "c"}, {.env = env}).exited(0));
  BOOST_TEST(folder.has(".local/state/holdfast/a@holdfast"));
  BOOST_TEST(folder.has("variable/b@holdfast"));
  BOOST_TEST(folder.has("flag/c@holdfast"));
}

BOOST_AUTO_TEST_CASE(the_command_keeps_its_streams_folder_and_arguments) {
  const auto* script = R"(cat; pwd -P; printf '[%s]' "$@"; echo complaint >&2)";
  const auto result = run_process(client.command({"run", "deploy", "--", "sh", "-c", script, "sh", "a b", "",
                                                  "--help", "--", "-n", "[x,y]"}),
                                  {.cwd = folder.path(), .input = "typed\n"});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(result.out ==
             "typed\n" + canonical(folder.path()).string() + "\n[a b][][--help][--][-n][[x,y]]");
  BOOST_TEST(mentions(result.err, "complaint"));
}

BOOST_AUTO_TEST_CASE(the_command_is_given_its_key_fence_and_slot) {
  const auto result =
      client.call({"run", "deploy", "-c", "echo $HOLDFAST_KEY $HOLDFAST_FENCE $HOLDFAST_SLOT"});
  BOOST_TEST(std::regex_match(result.out, std::regex(R"(deploy\.\d+\.[0-9a-f-]{36}\.\d+ \d+ 0\n)")),
             result.out);
}

BOOST_AUTO_TEST_CASE(the_exit_code_is_the_commands_own) {
  BOOST_TEST(client.call({"run", "deploy", "-c", "exit 42"}).exited(42));
  BOOST_TEST(client.call({"run", "deploy", "-c", "kill -USR1 $$"}).exited(128 + SIGUSR1));
}

BOOST_AUTO_TEST_CASE(a_command_that_cannot_start_is_named_and_frees_the_lock) {
  folder.write("not-executable");
  const auto missing = client.call({"run", "deploy", "--", "no-such-program"});
  BOOST_TEST(missing.exited(127));
  BOOST_TEST(mentions(missing.err, "no-such-program"));
  BOOST_TEST(client.call({"run", "-n", "deploy", "--", folder / "not-executable"}).exited(126));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(flocks_flags_give_up_on_a_busy_lock) {
  client.acquire({"deploy"});
  const std::vector<std::pair<Words, int>> attempts{
      {{"-n"}, exit_busy},      {{"-xn"}, exit_busy},      {{"-s", "-n"}, exit_busy},
      {{"-w", "0"}, exit_busy}, {{"-w", ".2"}, exit_busy}, {{"--timeout", "0"}, exit_busy},
      {{"-n", "-E", "9"}, 9},   {{"-w0.2", "-E0"}, 0}};
  for (const auto& [flags, exit_code] : attempts) {
    const auto result = client.call(concat(concat({"run"}, flags), {"deploy", "-c", "echo ran"}));
    BOOST_TEST_CONTEXT(flags.front() << " ... " << flags.back()) {
      BOOST_TEST(result.exited(exit_code));
      BOOST_TEST(result.out == "");
    }
  }
}

BOOST_AUTO_TEST_CASE(a_bare_number_after_w_is_seconds) {
  client.acquire({"deploy"});
  const auto started = std::chrono::steady_clock::now();
  BOOST_TEST(client.call({"run", "-w", "1", "deploy", "--", "true"}).exited(exit_busy));
  BOOST_TEST((std::chrono::steady_clock::now() - started >= 1s));
}

BOOST_AUTO_TEST_CASE(durations_are_read_as_people_write_them) {
  const std::vector<std::pair<Words, std::chrono::milliseconds>> holds{{{}, 6h},
                                                                       {{"--expires=1H30m"}, 90min},
                                                                       {{"--expires=1.5h"}, 90min},
                                                                       {{"--expires", "1 h 30 min"}, 90min},
                                                                       {{"--expires", "90 seconds"}, 90s},
                                                                       {{"--expires=1d"}, 24h}};
  for (const auto& [options, expected] : holds) {
    const auto key = client.acquire(concat(options, {"-n", "deploy"}));
    const auto parts = split(key, '.');
    const std::chrono::milliseconds length(std::stoll(parts.at(3)) - std::stoll(parts.at(1)));
    BOOST_TEST((abs(length - expected) <= 5s), key);
    BOOST_TEST(client.call({"release", key}).exited(0));
  }
}

BOOST_AUTO_TEST_CASE(a_key_may_be_pasted_with_its_line_ending) {
  BOOST_TEST(client.call({"release", " " + client.acquire({"deploy"}) + "\r\n"}).exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(releasing_an_empty_key_warns_and_succeeds) {
  const auto result = client.call({"release", ""});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(mentions(result.err, "warning"));
}

BOOST_AUTO_TEST_CASE(help_has_examples_for_every_command) {
  const auto overview = run_holdfast({"--help"});
  BOOST_TEST(overview.exited(0));
  BOOST_TEST(mentions(overview.out, "example"));
  for (const std::string command : {"run", "acquire", "release"}) {
    BOOST_TEST(mentions(overview.out, command));
    const auto help = run_holdfast({command, "--help"});
    BOOST_TEST(help.exited(0));
    BOOST_TEST(mentions(help.out, "--store"));
    BOOST_TEST(mentions(help.out.substr(std::min(help.out.find("Example"), help.out.size())),
                        "holdfast " + command));
  }
}

BOOST_AUTO_TEST_CASE(version_prints_the_version) {
  const auto result = run_holdfast({"--version"});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(std::regex_match(result.out, std::regex(R"(holdfast \d+\.\d+\.\d+\n)")), result.out);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
