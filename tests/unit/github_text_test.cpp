// Other people's text on its way into a job's log or summary.
#include <boost/test/unit_test.hpp>

#include "github/actions_log.h"
#include "github/summary_table.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(github_text)

BOOST_AUTO_TEST_CASE(ordinary_text_is_unchanged) {
  const std::string text = "Deploy #41 [prod] std::string\n  für 100%";
  BOOST_TEST(defuse_commands(text) == text);
}

BOOST_AUTO_TEST_CASE(no_line_starts_a_command) {
  BOOST_TEST(defuse_commands("::error::a\n  ::error::b") == "> ::error::a\n>   ::error::b");
  BOOST_TEST(defuse_commands("\u2003::error::a") == "> \u2003::error::a");
  BOOST_TEST(omits(defuse_commands("a\r::error::b"), "\r"));
}

BOOST_AUTO_TEST_CASE(the_older_form_of_command_is_broken_up_anywhere) {
  BOOST_TEST(defuse_commands("a ##[error] ###[group]") == "a ## [error] ### [group]");
  BOOST_TEST(defuse_commands("#\u00e9#\u00e9[error]") == "#\u00e9#\u00e9 [error]");
}

BOOST_AUTO_TEST_CASE(a_commands_data_stays_on_its_line) {
  BOOST_TEST(workflow_command("warning", "5%0A\r\n::x") == "::warning::5%250A%0D%0A::x\n");
}

BOOST_AUTO_TEST_CASE(a_summary_cell_cannot_leave_its_html_block) {
  const std::string table = summary_table({{"Lock", {"</code>\n\n# title"}}, {"Nobody", {}}});
  BOOST_TEST(occurrences(table, "</code>") == 1);
  BOOST_TEST(omits(trim(table), "\n\n"));
  BOOST_TEST(omits(table, "Nobody"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
