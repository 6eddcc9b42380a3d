// Work is stopped on time, however many other processes the machine has.
#include <csignal>

#include "workflows/job_work.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(crowded_machine, WorkingJob, *needs_own_processes())

BOOST_AUTO_TEST_CASE(a_child_that_ignores_term_is_gone_before_the_next_holder) {
  Process crowd({"sh", "-c", "for n in $(seq 3000); do sleep 60 & done; echo crowded; wait"});
  BOOST_TEST_REQUIRE(crowd.prints("crowded"));
  ProcessOptions options;
  work.offer_to(options.env);
  Process holder(
      deploy.command({"run", "--expires=2s", "deploy", "-c", "trap '' TERM; $WORK child stubborn & wait"}),
      options);
  BOOST_TEST_REQUIRE(work.starts("child"));
  // Frozen, it cannot keep the next holder waiting for its release.
  holder.signal(SIGSTOP);
  BOOST_TEST(
      deploy
          .call({"run", "--timeout=20s", "deploy", "--", "flock", "-sn", work.files / "child.alive", "true"})
          .exited(0));
  holder.signal(SIGCONT);
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
