#include "os/macos/start_block.h"

#include <boost/test/unit_test.hpp>

#include <algorithm>

#include "support/process.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(start_block)

/// In `texts`, a bar stands for a zero byte.
std::string block_of(int count, std::string texts) {
  std::ranges::replace(texts, '|', '\0');
  return std::string(reinterpret_cast<const char*>(&count), sizeof count) + texts;
}

BOOST_AUTO_TEST_CASE(the_count_tells_arguments_from_variables) {
  const StartBlock block = parse_start_block(block_of(3, "/usr/bin/env||||env||A=1|B=2|C=|||"));
  BOOST_TEST((block.arguments == Words{"env", "", "A=1"}));
  BOOST_TEST((block.environment == Words{"B=2", "C="}));
}

BOOST_AUTO_TEST_CASE(a_restricted_program_shows_only_its_arguments) {
  const StartBlock block = parse_start_block(block_of(2, "/bin/sleep||sleep|100|"));
  BOOST_TEST((block.arguments == Words{"sleep", "100"}));
  BOOST_TEST(block.environment.empty());
}

BOOST_AUTO_TEST_CASE(a_block_that_is_cut_short_gives_what_is_there) {
  const std::string whole = block_of(2, "/bin/sleep||sleep|100|A=1|");
  for (std::size_t size = 0; size < whole.size(); ++size)
    BOOST_TEST(parse_start_block(whole.substr(0, size)).arguments.size() <= 2U);
  BOOST_TEST(parse_start_block(block_of(1 << 30, "/bin/sh|sh")).arguments == Words{"sh"});
  BOOST_TEST(parse_start_block(block_of(-1, "/bin/sh|")).arguments.empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
