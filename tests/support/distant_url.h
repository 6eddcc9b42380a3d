// A server's URL, as a client at a distance would have it:
//   const DistantUrl far(bucket.store_url(), {.round_trip = 80ms});
//   const LockClient client(far.url());
#pragma once

#include "support/tcp_relay.h"

namespace holdfast::testing {

/// The distance at which the conformance suite, chaos and the benchmark run.
inline constexpr std::chrono::milliseconds usual_round_trip{80};

class DistantUrl {
public:
  /// Throws unless `near_url` has 127.0.0.1:PORT in it, since it would then be at no distance.
  DistantUrl(const std::string& near_url, const Link& link);

  const std::string& url() const { return url_; }
  const TcpRelay& relay() const { return relay_; }

private:
  TcpRelay relay_;
  std::string url_;
};

}  // namespace holdfast::testing
