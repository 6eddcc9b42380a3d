#include <boost/test/unit_test.hpp>

#include "os/guarded_command.h"
#include "os/system.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(late_start)

// As when Holdfast is frozen between its last look at the clock and the start of its guard.
BOOST_AUTO_TEST_CASE(a_command_whose_time_is_up_is_never_started) {
  const Command command{{"true"}};
  const Terminal terminal;
  const Instant past = real_clock().now() - 1s;
  const GuardedCommand guarded({command, {past, past}, terminal, false});
  BOOST_TEST(guarded.group() == 0);
  BOOST_TEST((guarded.ended() && guarded.ended()->cause == CommandEnded::Cause::time));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
