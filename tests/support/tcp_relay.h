#pragma once

#include <atomic>
#include <thread>

#include "support/ports.h"

namespace holdfast::testing {

/// Passes bytes to and from a loopback port, until it is told to fail.
class TcpRelay {
public:
  enum class Mode {
    passing,
    /// Requests and hang-ups arrive, and replies are kept back.
    holding_replies,
    /// Nothing passes, and neither side is told.
    silent,
    /// Every connection is closed.
    cutting,
  };

  explicit TcpRelay(int target_port);

  int port() const { return port_.number(); }
  void set(Mode mode) { mode_ = mode; }

private:
  void relay(const std::stop_token& stop, int target_port);

  ReservedPort port_;
  OpenFd listener_;
  std::atomic<Mode> mode_ = Mode::passing;
  std::jthread thread_;
};

}  // namespace holdfast::testing
