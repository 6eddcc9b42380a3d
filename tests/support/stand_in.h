// An HTTP server on loopback, for services that have no local server and for faults:
//   StandIn service([](const WebRequest& request) { return WebReply{.status = 404, .body = "gone"}; });
// Return `no_reply()` to close the connection unanswered, or set `delay` to answer late.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "support/ports.h"
#include "support/web.h"

namespace holdfast::testing {

class WebConnection;

class StandIn {
public:
  /// Called on one thread per connection, so it guards its own state and uses no BOOST_TEST.
  /// What it throws becomes a 500.
  using Handler = std::function<WebReply(const WebRequest&)>;

  explicit StandIn(Handler handler);
  ~StandIn();
  StandIn(const StandIn&) = delete;
  StandIn& operator=(const StandIn&) = delete;

  std::string url() const { return port_.url(); }
  int port() const { return port_.number(); }
  /// Every request so far, recorded before it is handled.
  std::vector<WebRequest> requests() const;
  int connections() const;

  /// Cuts every connection and refuses new ones, until `start`.
  void stop();
  void start();
  /// For a handler: sleeps, and returns false early if the server stops.
  bool pause(std::chrono::milliseconds duration);

private:
  void accept_connections();
  void serve(WebConnection& connection, int number);
  WebReply handle(const WebRequest& request);

  Handler handler_;
  ReservedPort port_;
  OpenFd listener_;
  std::thread acceptor_;
  /// Only the acceptor touches these while it runs.
  std::vector<std::pair<std::weak_ptr<WebConnection>, std::thread>> workers_;

  mutable std::mutex mutex_;
  std::condition_variable stopping_;
  bool stopped_ = true;
  int connections_ = 0;
  std::vector<WebRequest> requests_;
};

}  // namespace holdfast::testing
