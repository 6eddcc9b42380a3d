// What was seen of one lock during a chaos run, and the checker that judges it.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace holdfast::testing {

/// Since 1970, on the one clock that commands, servers and the test share.
using SeenTime = std::chrono::microseconds;

/// One of the two edges where a command may outlast its lock: its whole machine was frozen past the lease, or
/// its lock was only an advisory lock, whose session was dropped.
struct Lapse {
  SeenTime from;
  SeenTime until;
};

/// A command that ran under the lock and its descendants, by their own account.
struct SeenHold {
  int caller = 0;
  std::size_t slot = 0;
  bool shared = false;
  std::optional<std::int64_t> fence;
  SeenTime granted{};
  /// The first and last signs of life of any of them.
  SeenTime first{};
  SeenTime last{};
  /// Of its caller, whether or not it held the lock then.
  std::vector<Lapse> lapses;
  /// The key of the reservation that it worked under. Empty if it took the lock itself.
  std::string borrowed_key;
};

struct History {
  std::size_t slots = 1;
  SeenTime lease{};
  std::vector<SeenHold> holds;
  /// The values that each slot's counter accepted, in order.
  std::map<std::size_t, std::vector<std::int64_t>> counts;
};

/// A line for a transcript.
std::string describe_hold(const SeenHold& hold);

/// A sentence for each broken promise.
std::vector<std::string> broken_promises(const History& history);

}  // namespace holdfast::testing
