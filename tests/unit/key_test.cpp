#include "lock/key.h"

#include <boost/test/unit_test.hpp>

#include "support/text.h"
#include "unit/refusal.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(key)

const std::string tail = ".1700000000000.0b9c2f6e-51d3-4a7b-9c11-3e5f7a9b1d2c.1700000900000";

BOOST_AUTO_TEST_CASE(any_name_comes_back_whole) {
  for (const std::string name : {"deploy", "deploy.prod", "/lead", "a//b", "CI/déployer 1.2.3", "1.2.3.4"}) {
    const auto keys = parse_keys(name + tail);
    BOOST_TEST_REQUIRE(keys.size() == 1U);
    BOOST_TEST(keys[0].name == name);
    BOOST_TEST(format_key(keys[0]) == name + tail);
  }
}

BOOST_AUTO_TEST_CASE(blank_lines_and_repeats_are_dropped) {
  BOOST_TEST(format_keys(parse_keys("\r\n a" + tail + "\r\nb" + tail + "\na" + tail + "\n")) ==
             "a" + tail + "\nb" + tail);
  BOOST_TEST(parse_keys(" \n").empty());
}

BOOST_AUTO_TEST_CASE(text_that_is_no_key_is_refused) {
  for (const std::string& text :
       std::vector<std::string>{"notes.txt", "a.b.c.d", "v.1.2.3", tail, "\"a" + tail + "\"",
                                "a" + tail + "\nnotes.txt", "a" + tail + "0000000"}) {
    BOOST_TEST(mentions(refusal_of([&] { parse_keys(text); }), "not a lock's key"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
