#include "os/posix/witness.h"

#include <boost/test/unit_test.hpp>

#include "os/posix/signal_mask.h"
#include "os/system.h"

namespace holdfast::testing {

struct StartedWitness {
  bool has_had(int signal, Duration patience = 10s) {
    return witness.has_had(signal, real_clock().now() + patience);
  }

  BlockedSignals as_in_a_guard{every_signal()};
  Witness witness;
};

BOOST_FIXTURE_TEST_SUITE(witness, StartedWitness)

BOOST_AUTO_TEST_CASE(it_tells_of_each_signal_once) {
  kill(witness.id(), SIGTERM);
  BOOST_TEST(!has_had(SIGINT));
  BOOST_TEST(has_had(SIGTERM));
  BOOST_TEST(!has_had(SIGTERM));
}

// Otherwise a job that is resumed at once after Ctrl-Z would be suspended a second time.
BOOST_AUTO_TEST_CASE(a_suspension_counts_although_a_resumption_has_erased_it) {
  for (const int suspension : {SIGTSTP, SIGTTIN, SIGTTOU}) {
    BOOST_TEST(!has_had(suspension));
    kill(witness.id(), suspension);
    kill(witness.id(), SIGCONT);
    BOOST_TEST(has_had(suspension));
    BOOST_TEST(has_had(SIGCONT));
  }
}

BOOST_AUTO_TEST_CASE(a_frozen_one_is_given_up_at_the_deadline) {
  kill(witness.id(), SIGSTOP);
  kill(witness.id(), SIGINT);
  BOOST_TEST(!has_had(SIGINT, 100ms));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
