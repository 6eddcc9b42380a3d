// What a script tells the runner, as run-once reads it.
#include "github/masks.h"
#include "github/output_file.h"
#include "support/text.h"
#include "unit/refusal.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(script_text)

BOOST_AUTO_TEST_CASE(masks_are_found_in_every_form_and_across_reads) {
  const std::string text =
      " ::ADD-MASK::one\r\nx ##[add-mask]two\n::add-mask::a%0A b%25%41\n::add-mask::\nsay "
      "::add-mask::no\n::add-mask::last";
  MaskFinder finder;
  for (const char byte : text) finder.scan({&byte, 1});
  BOOST_TEST((finder.finish() == Masks{"one", "two", "a", "b%%41", "last"}));
  BOOST_TEST(blank_mask_commands("::add-mask::one\r\nkept\n") == "::add-mask::***\r\nkept\n");
  BOOST_TEST(apply_masks("<abcd>", {"abc", "bcd"}) == "<***>");
}

BOOST_AUTO_TEST_CASE(outputs_are_read_as_the_runner_reads_them) {
  BOOST_TEST((parse_outputs("a=1\n\na=x<<y\nb<<E=\n\nc=d\nE=\nc<<E\nE") ==
              NamedOutputs{{"a", "x<<y"}, {"b", "\nc=d"}, {"c", ""}}));
  BOOST_TEST(mentions(refusal_of([] { parse_outputs("a=1\nstray"); }), "line 2"));
  BOOST_TEST(mentions(refusal_of([] { parse_outputs("a<<E\nx"); }), "never ends"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
