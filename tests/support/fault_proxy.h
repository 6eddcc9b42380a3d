// Stands between a client and a real HTTP server. Headers pass unchanged, so signatures still hold.
//   FaultProxy proxy(minio.url());
//   proxy.drop_reply(with_method("PUT"));
#pragma once

#include <limits>
#include <memory>

#include "support/stand_in.h"
#include "support/write_limit.h"

namespace holdfast::testing {

using RequestFilter = std::function<bool(const WebRequest&)>;
RequestFilter any_request();
RequestFilter with_method(std::string method);

class FaultProxy {
public:
  static constexpr int always = std::numeric_limits<int>::max();

  explicit FaultProxy(std::string upstream_url);

  std::string url() const { return server_.url(); }
  int port() const { return server_.port(); }
  std::vector<WebRequest> requests() const { return server_.requests(); }
  int count(const RequestFilter& filter) const;
  int connections() const { return server_.connections(); }
  /// How many requests have met a fault, so that a test can show that its fault happened.
  int faults() const;

  // Each applies to the next `times` requests that pass `filter`. The earliest rule that fits is used.

  /// The request reaches the server late, even if the client has given up by then.
  void delay_request(RequestFilter filter, std::chrono::milliseconds delay, int times = always);
  /// The server acts on the request, and the client sees its connection close.
  void drop_reply(RequestFilter filter, int times = 1);
  /// The server never sees the request. The client gets `reply`, which may be `no_reply()`.
  void answer(RequestFilter filter, const WebReply& reply, int times = 1);
  /// The server never sees the request, and the client hears nothing.
  void hang(RequestFilter filter, int times = always);
  /// Any other fault. The handler may call `forward`.
  void intercept(RequestFilter filter, StandIn::Handler handler, int times = 1);
  WebReply forward(const WebRequest& request) const;

  /// A PUT that comes sooner than `between` after the last counted PUT to its key gets R2's 429, which is a
  /// fault. The limit lies behind the rules above, so it also applies to what they forward.
  void limit_writes_per_key(std::chrono::milliseconds between, RefusedWrites refused);

  /// Cuts every connection and refuses new ones.
  void go_unreachable() { server_.stop(); }
  /// Ends every fault.
  void recover();

private:
  struct Rule {
    RequestFilter filter;
    StandIn::Handler handler;
    int times_left;
  };

  StandIn::Handler handler_for(const WebRequest& request);
  WebReply send_upstream(WebRequest request) const;

  std::string upstream_url_;
  mutable std::mutex mutex_;
  std::vector<Rule> rules_;
  std::shared_ptr<WriteLimit> write_limit_;
  mutable int faults_ = 0;
  StandIn server_;
};

}  // namespace holdfast::testing
