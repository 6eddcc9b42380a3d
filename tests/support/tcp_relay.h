#pragma once

#include <atomic>
#include <mutex>
#include <string>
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

  enum class Client { told, not_told };

  explicit TcpRelay(int target_port);

  int port() const { return port_.number(); }
  void set(Mode mode) { mode_ = mode; }
  /// Makes the connection that was opened last silent for good, and never tells the server. The others go on.
  void strand_latest_connection(Client client) {
    closes_stranded_client_ = client == Client::told;
    stranded_ = accepted_.load();
  }

  /// What clients have sent through it, up to the first MiB.
  std::string requests() const;

private:
  void relay(const std::stop_token& stop, int target_port);

  ReservedPort port_;
  OpenFd listener_;
  std::atomic<Mode> mode_ = Mode::passing;
  /// Connections are numbered from 1.
  std::atomic<int> accepted_ = 0;
  std::atomic<int> stranded_ = 0;
  std::atomic<bool> closes_stranded_client_ = false;
  mutable std::mutex noting_;
  std::string requests_;
  std::jthread thread_;
};

}  // namespace holdfast::testing
