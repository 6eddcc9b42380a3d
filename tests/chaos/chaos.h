// Real callers contend for locks on a real server while faults strike them. A seed fixes the faults and their
// order, but not how the processes interleave.
#pragma once

#include "chaos/contest.h"

namespace holdfast::testing {

struct ServerUnderChaos {
  /// 0 for a folder, which has no connections to cut and nothing to restart.
  int port = 0;
  /// Kills it, and returns once it serves again.
  std::function<void()> restart;
};

/// Two locks that use all of the queue: one with readers and writers, and one with two slots.
std::vector<LockUnderChaos> queue_locks(const std::string& protocol, const StoreThrough& url);

/// Lasts for HOLDFAST_TEST_CHAOS_SECONDS, with the faults of HOLDFAST_TEST_FIRST_SEED.
boost::test_tools::assertion_result survives_chaos(const ServerUnderChaos& server,
                                                   const std::vector<LockUnderChaos>& locks);

}  // namespace holdfast::testing
