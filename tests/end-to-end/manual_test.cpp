// The man page and the completions, as their real readers take them.
#include "cli/command_table.h"
#include "support/needs.h"
#include "support/process.h"
#include "support/text.h"

namespace holdfast::testing {

struct Generated {
  std::string file_of(const std::string& kind) const {
    const Finished generated = run_holdfast({"--generate", kind});
    BOOST_TEST_REQUIRE(generated.exited(0));
    folder.write(kind, generated.out);
    return folder / kind;
  }

  static std::string output_of(const Words& command) {
    const Finished finished = run_process(command);
    BOOST_TEST(finished.exited(0));
    BOOST_TEST(finished.err == "");
    return finished.out;
  }

  ScratchDir folder;
};

BOOST_FIXTURE_TEST_SUITE(manual, Generated)

BOOST_AUTO_TEST_CASE(the_man_page_shows_each_command_with_its_options_and_examples, *needs("groff")) {
  const auto page = output_of({"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=300n", file_of("man")});
  for (const auto& command : command_table()) {
    for (const auto& example : split(command.examples, '\n')) BOOST_TEST(mentions(page, example));
    for (const auto& option : options_of(command)) BOOST_TEST(mentions(page, option.help));
  }
}

BOOST_AUTO_TEST_CASE(bash_completes_commands_and_their_own_options) {
  const char* script =
      R"(source "$0"; COMP_WORDS=(holdfast "$@"); COMP_CWORD=$#; _holdfast; echo "${COMPREPLY[@]}")";
  const Words complete{"bash", "-c", script, file_of("bash")};
  BOOST_TEST(output_of(concat(complete, {"acq"})) == "acquire\n");
  BOOST_TEST(output_of(concat(complete, {"run", "--lea"})) == "--lease\n");
  BOOST_TEST(output_of(concat(complete, {"release", "--lea"})) == "\n");
  BOOST_TEST(output_of(concat(complete, {"run", "--", "ls", "--lea"})) == "\n");
}

BOOST_AUTO_TEST_CASE(an_unknown_kind_is_refused_with_the_choices) {
  const Finished refused = run_holdfast({"--generate", "tcsh"});
  BOOST_TEST(refused.exited(64));
  BOOST_TEST(mentions(refused.err, "man, bash, zsh and fish"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
