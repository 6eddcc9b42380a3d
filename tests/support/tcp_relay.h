#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "support/ports.h"

namespace holdfast::testing {

/// What lies between a client and its server.
struct Link {
  /// Half of it is added in each direction. Opening the TCP connection itself costs nothing.
  std::chrono::microseconds round_trip{};
  /// In each direction, for all connections together, which share it evenly. Zero is no limit.
  std::size_t bytes_a_second = 0;
};

/// Passes bytes to and from a loopback port over a `Link`, until it is told to fail.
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

  explicit TcpRelay(int target_port, const Link& link = {});

  int port() const { return port_.number(); }
  /// http://127.0.0.1:PORT
  std::string url() const { return port_.url(); }
  void set(Mode mode) { mode_ = mode; }
  /// It applies to the bytes that are sent from now on, also on connections that are open.
  void set(const Link& link);
  /// Makes the connection that was opened last silent for good, and never tells the server. The others go on.
  void strand_latest_connection(Client client) {
    closes_stranded_client_ = client == Client::told;
    stranded_ = accepted_.load();
  }

  /// What clients have sent through it, up to the first MiB.
  std::string requests() const;
  /// In both directions.
  std::uint64_t bytes_moved() const { return bytes_moved_; }
  int connections() const { return accepted_; }

private:
  void relay(const std::stop_token& stop, int target_port);

  ReservedPort port_;
  OpenFd listener_;
  std::atomic<Mode> mode_ = Mode::passing;
  /// Connections are numbered from 1.
  std::atomic<int> accepted_ = 0;
  std::atomic<int> stranded_ = 0;
  std::atomic<bool> closes_stranded_client_ = false;
  std::atomic<std::uint64_t> bytes_moved_ = 0;
  /// It guards the next two.
  mutable std::mutex mutex_;
  Link link_;
  std::string requests_;
  std::jthread thread_;
};

}  // namespace holdfast::testing
