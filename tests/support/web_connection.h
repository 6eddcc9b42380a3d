#pragma once

#include <optional>
#include <string>

#include "support/descriptor.h"
#include "support/web.h"

namespace holdfast::testing {

/// The server's end of one HTTP/1.1 connection.
class WebConnection {
public:
  explicit WebConnection(int fd) : socket_(fd) {}

  /// Nothing once the connection has ended.
  std::optional<WebRequest> receive();
  /// Adds Date and Content-Length unless the reply has them.
  void reply(const WebRequest& request, const WebReply& reply);
  /// May be called from any thread.
  void hang_up();

private:
  struct Ended {};

  void fill();
  std::string take(size_t size);
  std::string take_line();
  std::string take_body(const WebRequest& request);
  void transmit(std::string_view bytes);

  OpenFd socket_;
  std::string unread_;
};

}  // namespace holdfast::testing
