#pragma once

#include <string>

#include "base/time.h"
#include "os/tcp_socket.h"

namespace holdfast {

/// Waits for the next `count` bytes of `socket`, and leaves them there to be read. It gives fewer only if the
/// deadline comes first, or the socket is closed or not connected.
std::string peek_at_socket(SocketHandle socket, std::size_t count, Instant deadline);

}  // namespace holdfast
