// These are the codes and senders that macOS gives, which a run on Linux never shows.
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include "os/posix/kernel.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(signal_source)

SignalSource source_with(int signal, int code, pid_t sender) {
  siginfo_t details{};
  details.si_signo = signal;
  details.si_code = code;
  details.si_pid = sender;
  return source_of(details);
}

BOOST_AUTO_TEST_CASE(a_request_to_stop_counts_whoever_seems_to_have_sent_it) {
  for (const pid_t sender : {0, getpid(), getpid() + 1}) {
    for (const int code : {0, int{CLD_EXITED}})
      BOOST_TEST((source_with(SIGTERM, code, sender) == SignalSource::outside));
  }
}

BOOST_AUTO_TEST_CASE(a_broken_pipe_is_our_own_unless_another_process_sent_it) {
  BOOST_TEST((source_with(SIGPIPE, 0, getpid()) == SignalSource::itself));
  BOOST_TEST((source_with(SIGPIPE, 0, 0) == SignalSource::itself));
  BOOST_TEST((source_with(SIGPIPE, CLD_EXITED, getpid() + 1) == SignalSource::itself));
  BOOST_TEST((source_with(SIGPIPE, 0, getpid() + 1) == SignalSource::outside));
}

// If it were queued, the instruction would run again and again.
BOOST_AUTO_TEST_CASE(a_trap_with_no_code_is_a_crash) {
  BOOST_TEST((source_with(SIGTRAP, 0, 0) == SignalSource::crash));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
