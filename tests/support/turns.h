#pragma once

#include <list>

#include "support/lock_client.h"

namespace holdfast::testing {

/// Runs commands under a lock, and judges them by a trace that the commands themselves write.
class Turns {
public:
  /// Starts a `holdfast run` with these options and names. Its command takes `seconds`.
  Process& add(const LockClient& client, const Words& arguments, const std::string& seconds = "0.05");

  /// Waits for them all. Each must have succeeded, and left before the next came in.
  boost::test_tools::assertion_result never_overlapped();
  boost::test_tools::assertion_result fences_rose() const;
  boost::test_tools::assertion_result went_in_the_order_added() const;

private:
  std::vector<std::int64_t> column_on_entry(size_t column) const;
  boost::test_tools::assertion_result verdict(bool passed) const;

  ScratchDir folder_;
  std::list<Process> processes_;
};

}  // namespace holdfast::testing
