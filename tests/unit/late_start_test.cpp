#include <boost/test/unit_test.hpp>

#include "os/posix/guard_messages.h"
#include "os/posix/kernel.h"
#include "os/posix/socket_channel.h"
#include "os/system.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(late_start)

// As when Holdfast is frozen between its last look at the clock and the start of its guard.
BOOST_AUTO_TEST_CASE(a_command_whose_time_is_up_is_never_started) {
  const ScratchDir folder;
  const Instant past = real_clock().now() - 1s;
  const GuardPlan plan{{{"touch", folder / "ran"}}, {past, past}};
  auto [ours, guards] = new_socket_pair();
  guard_command({command_guard_role, MessageReader(encode_guard_plan(plan)),
                 Connection(channel_over(std::move(guards)))});

  MessageReader report(Connection(channel_over(std::move(ours))).receive().value());
  BOOST_TEST(report.text() == guard_report::ended);
  BOOST_TEST(decode_exit(report).exit.stopped_by_times);
  BOOST_TEST(!folder.has("ran"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
