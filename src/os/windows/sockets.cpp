#include <algorithm>

#include "os/socket_library.h"
#include "os/socket_peek.h"
#include "os/system.h"
#include "os/tcp_socket.h"
#include "os/windows/win32.h"

// It needs the types of <winsock2.h>.
#include <mstcpip.h>

namespace holdfast {
namespace {

/// Nothing wakes a reader only once some number of bytes have come.
constexpr Duration between_peeks = 5ms;

SOCKET socket_of(SocketHandle socket) { return static_cast<SOCKET>(socket); }

}  // namespace

// A write to a closed socket ends no process here.
void start_socket_library(const std::function<void()>& start) { start(); }

// WSAPoll is not used, since before Windows 10 2004 it misses a connection that was refused.
bool wait_for_socket(SocketHandle socket, SocketReady wanted, Instant deadline) {
  for (;;) {
    const auto set_of = [&](bool is_watched) { return fd_set{is_watched ? 1U : 0U, {socket_of(socket)}}; };
    fd_set readable = set_of(wanted != SocketReady::to_write);
    fd_set writable = set_of(wanted != SocketReady::to_read);
    fd_set failed = set_of(true);
    // The wait is cut into short stretches, because its timer stands still while the machine sleeps.
    const Duration stretch = std::clamp<Duration>(deadline - real_clock().now(), 0s, 999ms);
    const timeval timeout{0, static_cast<long>(stretch.count())};
    if (select(0, &readable, &writable, &failed, &timeout) != 0) return true;
    if (real_clock().now() >= deadline) return false;
  }
}

std::string peek_at_socket(SocketHandle socket, std::size_t count, Instant deadline) {
  std::string bytes(count, '\0');
  int peeked = 0;
  while (wait_for_socket(socket, SocketReady::to_read, deadline)) {
    peeked = recv(socket_of(socket), bytes.data(), static_cast<int>(count), MSG_PEEK);
    if (peeked <= 0 || static_cast<std::size_t>(peeked) == count || real_clock().now() >= deadline) break;
    real_clock().sleep_until(real_clock().now() + between_peeks, {});
  }
  bytes.resize(std::max(peeked, 0));
  return bytes;
}

WaitHandle wait_handle_of(SocketHandle socket) { return handle_of(socket_of(socket)); }

// Every program that Holdfast starts is given a list of what it inherits.
void keep_socket_from_children(SocketHandle /*socket*/) {}

void make_socket_non_blocking(SocketHandle socket) {
  u_long is_on = 1;
  ioctlsocket(socket_of(socket), static_cast<long>(FIONBIO), &is_on);
}

void hasten_keepalives(SocketHandle socket) {
  tcp_keepalive timers{.onoff = 1, .keepalivetime = as_timeout(10s), .keepaliveinterval = as_timeout(10s)};
  DWORD returned = 0;
  WSAIoctl(socket_of(socket), SIO_KEEPALIVE_VALS, &timers, sizeof timers, nullptr, 0, &returned, nullptr,
           nullptr);
}

void shut_down_socket(SocketHandle socket) { shutdown(socket_of(socket), SD_BOTH); }

}  // namespace holdfast
