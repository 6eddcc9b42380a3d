#include "os/socket_peek.h"

#include <sys/socket.h>

#include <algorithm>

namespace holdfast {
namespace {

void set_bytes_that_wake_a_reader(int socket, int count) {
  setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &count, sizeof count);
}

}  // namespace

std::string peek_at_socket(SocketHandle socket, std::size_t count, Instant deadline) {
  const int descriptor = static_cast<int>(socket);
  // A socket that failed to connect is left alone. Reading from it would clear its error, which the library
  // that owns it has not yet asked for.
  sockaddr_storage peer{};
  socklen_t peer_size = sizeof peer;
  if (getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0) return {};

  set_bytes_that_wake_a_reader(descriptor, static_cast<int>(count));
  wait_for_socket(socket, SocketReady::to_read, deadline);
  set_bytes_that_wake_a_reader(descriptor, 1);
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(recv(descriptor, bytes.data(), count, MSG_PEEK | MSG_DONTWAIT), 0));
  return bytes;
}

}  // namespace holdfast
