#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include "os/posix/signal_mask.h"
#include "os/posix/signal_queue.h"
#include "support/process.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(signal_order)

// They are pending together whenever Holdfast gets no processor between the two.
BOOST_AUTO_TEST_CASE(signals_that_are_pending_together_are_queued_as_the_kernel_delivers_them) {
  SignalQueue queue({SIGUSR1, SIGUSR2});
  {
    const BlockedSignals held_back(every_signal());
    const Words send{"sh", "-c", "kill -s USR1 $0; kill -s USR2 $0", std::to_string(getpid())};
    BOOST_TEST_REQUIRE(run_process(send).exited(0));
  }
  BOOST_TEST(queue.take().value_or(0) == SIGUSR1);
  BOOST_TEST(queue.take().value_or(0) == SIGUSR2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
