#pragma once

#include <string>

#include "support/descriptor.h"

namespace holdfast::testing {

/// A loopback port that no other test will be given. It refuses connections until a server listens on it,
/// which any server that sets SO_REUSEADDR may do, also again after a restart.
class ReservedPort {
public:
  ReservedPort();

  int number() const { return number_; }
  /// 127.0.0.1:PORT
  std::string address() const;
  /// http://127.0.0.1:PORT
  std::string url() const;
  bool accepts_connections() const;
  /// A listening socket, which the caller owns.
  int listen() const;

private:
  OpenFd placeholder_;
  int number_ = 0;
};

/// http://127.0.0.1:PORT
std::string loopback_url(int port);

/// A connected socket, which the caller owns, or -1.
int connect_to_loopback(int port);

}  // namespace holdfast::testing
