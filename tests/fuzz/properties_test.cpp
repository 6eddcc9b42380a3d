#include <boost/test/unit_test.hpp>

#include <random>

#include "base/text.h"
#include "fuzz/parsers.h"
#include "support/seeds.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(properties)

/// What has a meaning in one format or another, and what breaks text.
const std::vector<std::string> awkward_pieces = [] {
  auto pieces =
      split(R"(% %25 %26 %3F %0a %20 & ? = @ : / . .. , - << # ; [ ] { } " ' \ \u0000 \ud800 null true )"
            R"(0 9 -1 1e999 9007199254740993 99999999999999999999 é :// HOLDFAST_END)",
            " ");
  pieces.insert(pieces.end(), {" ", "\t", "\n", "\r", std::string(1, '\0'), "\xff", "\xc3", "\x1b[2J"});
  return pieces;
}();

std::string mutated(const Parser& parser, std::int64_t seed) {
  std::mt19937_64 random(seed);
  const auto one_of = [&](const std::vector<std::string>& texts) { return texts[random() % texts.size()]; };
  const auto place_in = [&](const std::string& text) { return random() % (text.size() + 1); };
  std::string text = one_of(parser.examples);
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const auto other = one_of(parser.examples);
    const auto borrowed = other.substr(place_in(other), 12);
    const auto piece = one_of({"", borrowed, one_of(awkward_pieces), one_of(awkward_pieces)});
    const auto at = place_in(text);
    text.replace(at, random() % 4, piece);
  }
  return text;
}

bool accepts(const Parser& parser, const std::string& input) {
  try {
    return parser.check(input);
  } catch (const std::exception& broken) {
    throw std::runtime_error(parser.name + " on " + printable(shorten(input, 1000)) + ": " + broken.what());
  }
}

BOOST_AUTO_TEST_CASE(they_hold_of_every_example_and_its_mutations) {
  for (const Parser& parser : parsers()) {
    for (const auto& example : parser.examples)
      BOOST_TEST(accepts(parser, example), example << " is refused");
    for (const auto seed : seeds(2000)) accepts(parser, mutated(parser, seed));
  }
}

BOOST_AUTO_TEST_CASE(deep_nesting_does_not_overflow_the_stack) {
  const auto nested = std::string(100'000, '[') + std::string(100'000, ']');
  for (const Parser& parser : parsers()) {
    if (parser.examples.front().starts_with('{')) BOOST_TEST(!accepts(parser, "{\"format\":" + nested + "}"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
