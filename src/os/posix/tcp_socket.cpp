#include "os/tcp_socket.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include "os/system.h"

namespace holdfast {

bool wait_for_socket(int socket, short events, Deadline deadline) {
  for (;;) {
    const Duration left = std::clamp<Duration>(deadline - real_clock().now(), 0s, 2s);
    pollfd watched{socket, events, 0};
    if (poll(&watched, 1, static_cast<int>(to_milliseconds(left))) > 0) return true;
    if (real_clock().now() >= deadline) return false;
  }
}

void tame_socket(int socket) {
  fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_NONBLOCK);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  const int seconds = 10;
  for (const int option : {TCP_KEEPIDLE, TCP_KEEPINTVL})
    setsockopt(socket, IPPROTO_TCP, option, &seconds, sizeof seconds);
}

}  // namespace holdfast
