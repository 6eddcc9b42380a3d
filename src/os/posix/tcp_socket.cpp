#include "os/tcp_socket.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {

bool wait_for_socket(SocketHandle socket, SocketReady wanted, Instant deadline) {
  pollfd watched{static_cast<int>(socket), 0, 0};
  if (wanted != SocketReady::to_write) watched.events |= POLLIN;
  if (wanted != SocketReady::to_read) watched.events |= POLLOUT;
  for (;;) {
    // The wait is cut into short stretches, because poll's timer stands still while the machine is suspended.
    const Duration stretch = std::clamp<Duration>(deadline - real_clock().now(), 0s, 2s);
    if (poll(&watched, 1, static_cast<int>(to_milliseconds(stretch))) > 0) return true;
    if (real_clock().now() >= deadline) return false;
  }
}

WaitHandle wait_handle_of(SocketHandle socket) { return handle_of(static_cast<int>(socket)); }

void keep_socket_from_children(SocketHandle socket) { fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC); }

void make_socket_non_blocking(SocketHandle socket) {
  const int descriptor = static_cast<int>(socket);
  fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK);
}

void hasten_keepalives(SocketHandle socket) {
  const int seconds = 10;
  for (const int option : {keepalive_idle_option(), TCP_KEEPINTVL})
    setsockopt(static_cast<int>(socket), IPPROTO_TCP, option, &seconds, sizeof seconds);
}

void shut_down_socket(SocketHandle socket) { shutdown(static_cast<int>(socket), SHUT_RDWR); }

}  // namespace holdfast
