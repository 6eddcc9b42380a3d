// How long the wait loop tries a store that has not let an attempt through yet.
#include <boost/test/unit_test.hpp>

#include <deque>

#include "base/error.h"
#include "lock/wait.h"
#include "simulation/simulated_process.h"

namespace holdfast::testing {

/// Fails its first attempts as it is told, and then grants the lock.
struct FailingAtFirst : Awaited {
  enum class Failure { at_once, at_the_deadline };

  std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) override {
    if (failures.empty()) return Held{process.now() + attempt.ttl};
    if (failures.front() == Failure::at_the_deadline)
      process.sleep_until(deadline.of_request(process.now()), {});
    failures.pop_front();
    throw Error(Fault::unreachable, "The store did not answer.");
  }

  bool is_granted_after(std::deque<Failure> given) {
    failures = std::move(given);
    bool granted = false;
    scheduler.spawn(0s, [&] {
      try {
        granted =
            std::holds_alternative<Held>(wait_until_granted(*this, {.lease = 60s}, {}, process.runtime()));
      } catch (const Error& error) {
        BOOST_TEST(error.transient());
      }
    });
    scheduler.run();
    return granted;
  }

  Scheduler scheduler;
  SeededRandom random{1};
  SimulatedProcess process{scheduler, random, {}};
  std::deque<Failure> failures;
};

BOOST_FIXTURE_TEST_SUITE(first_contact, FailingAtFirst)

using enum FailingAtFirst::Failure;

BOOST_AUTO_TEST_CASE(quick_failures_after_a_hang_are_ridden_out) {
  BOOST_TEST(is_granted_after({at_the_deadline, at_once, at_once, at_once}));
}

BOOST_AUTO_TEST_CASE(a_hang_after_quick_failures_is_ridden_out) {
  BOOST_TEST(is_granted_after({at_once, at_once, at_once, at_the_deadline}));
}

BOOST_AUTO_TEST_CASE(a_store_that_always_refuses_is_reported_after_five_seconds) {
  BOOST_TEST(!is_granted_after(std::deque(1000, at_once)));
  BOOST_TEST((scheduler.now() >= 5s && scheduler.now() <= 6s));
}

BOOST_AUTO_TEST_CASE(a_store_that_always_hangs_is_reported_after_twenty_seconds) {
  BOOST_TEST(!is_granted_after(std::deque(1000, at_the_deadline)));
  BOOST_TEST((scheduler.now() >= 20s && scheduler.now() <= 21s));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
