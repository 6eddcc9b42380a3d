#pragma once

#include "support/stand_in.h"

namespace holdfast::testing {

/// A protected resource: for each slot, a counter that refuses a fence below the highest that it has seen.
/// `GET /?slot=S&fence=F` reads it, and with `&value=V` sets it. The reply is the line `=VALUE`, or
/// `=refused`.
class FencedCounter {
public:
  int port() const { return server_.port(); }
  /// The values that were set, by slot.
  std::map<std::size_t, std::vector<std::int64_t>> counts() const;
  int refusals() const;

private:
  WebReply serve(const WebRequest& request);

  mutable std::mutex mutex_;
  std::map<std::size_t, std::int64_t> highest_fences_;
  std::map<std::size_t, std::vector<std::int64_t>> counts_;
  int refusals_ = 0;
  StandIn server_{[this](const WebRequest& request) { return serve(request); }};
};

}  // namespace holdfast::testing
