#include "support/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

namespace holdfast::testing {
namespace {

sockaddr_in loopback_address(int port) {
  return {.sin_family = AF_INET,
          .sin_port = htons(static_cast<uint16_t>(port)),
          .sin_addr = {.s_addr = htonl(INADDR_LOOPBACK)}};
}

int tcp_socket() { return must_succeed(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"); }

int bound_socket(int port) {
  const int fd = tcp_socket();
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const auto address = loopback_address(port);
  must_succeed(bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address), "bind");
  return fd;
}

}  // namespace

ReservedPort::ReservedPort() : placeholder_(bound_socket(0)) {
  sockaddr_in bound{};
  socklen_t size = sizeof bound;
  must_succeed(getsockname(placeholder_.get(), reinterpret_cast<sockaddr*>(&bound), &size), "getsockname");
  number_ = ntohs(bound.sin_port);
}

std::string ReservedPort::address() const { return "127.0.0.1:" + std::to_string(number_); }

std::string ReservedPort::url() const { return loopback_url(number_); }

bool ReservedPort::accepts_connections() const { return OpenFd(connect_to_loopback(number_)).get() >= 0; }

int ReservedPort::listen() const {
  const int fd = bound_socket(number_);
  must_succeed(::listen(fd, SOMAXCONN), "listen");
  return fd;
}

std::string loopback_url(int port) { return "http://127.0.0.1:" + std::to_string(port); }

int connect_to_loopback(int port) {
  const int fd = tcp_socket();
  const auto target = loopback_address(port);
  if (connect(fd, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0) return fd;
  close(fd);
  return -1;
}

}  // namespace holdfast::testing
