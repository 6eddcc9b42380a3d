#include "os/socket_peek.h"

#include <poll.h>
#include <sys/socket.h>

#include "os/tcp_socket.h"

namespace holdfast {
namespace {

void set_bytes_that_wake_a_reader(int socket, int count) {
  setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &count, sizeof count);
}

}  // namespace

std::string peek_at_socket(int socket, std::size_t count, Deadline deadline) {
  // A read would take away the error of a connection that failed, and its owner has yet to ask for that.
  sockaddr_storage peer{};
  socklen_t peer_size = sizeof peer;
  if (getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &peer_size) != 0) return {};

  set_bytes_that_wake_a_reader(socket, static_cast<int>(count));
  wait_for_socket(socket, POLLIN, deadline);
  set_bytes_that_wake_a_reader(socket, 1);
  std::string bytes(count, '\0');
  bytes.resize(std::max<ssize_t>(recv(socket, bytes.data(), count, MSG_PEEK | MSG_DONTWAIT), 0));
  return bytes;
}

}  // namespace holdfast
