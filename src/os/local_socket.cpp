#include "os/local_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>

#include "base/limits.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr int local_socket_flags = SOCK_CLOEXEC | SOCK_NONBLOCK;

Descriptor new_local_socket() {
  Descriptor made(socket(AF_UNIX, SOCK_STREAM | local_socket_flags, 0));
  if (!made) throw system_failure(Fault::unusable, "make a local socket");
  return made;
}

/// Calls `bind` or `connect` with the abstract address for `name`.
template <typename Call>
bool at_abstract_address(Call call, const Descriptor& socket, std::string_view name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), size) == 0;
}

// An abstract address has no permissions, so each end checks the other.
bool peer_is_this_user(const Descriptor& socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

}  // namespace

std::pair<LocalConnection, LocalConnection> LocalConnection::pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | local_socket_flags, 0, ends.data()) != 0) {
    throw system_failure(Fault::unusable, "make a pair of local sockets");
  }
  return {LocalConnection(Descriptor(ends[0])), LocalConnection(Descriptor(ends[1]))};
}

std::optional<LocalConnection> LocalConnection::to(std::string_view name) {
  Descriptor socket = new_local_socket();
  if (!at_abstract_address(connect, socket, name) || !peer_is_this_user(socket)) return std::nullopt;
  return LocalConnection(std::move(socket));
}

void LocalConnection::send(std::string_view message) {
  write_all(socket_.get(), message);
  shutdown(socket_.get(), SHUT_WR);
}

bool LocalConnection::is_set() {
  std::array<char, 4096> block{};
  while (!complete_) {
    const ssize_t count = read(socket_.get(), block.data(), block.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (count > 0) message_.append(block.data(), count);
    complete_ = count <= 0 || message_.size() > limits::reply_bytes;
  }
  return complete_;
}

LocalListener::LocalListener(std::string_view name) : socket_(new_local_socket()) {
  if (!at_abstract_address(bind, socket_, name) || listen(socket_.get(), SOMAXCONN) != 0) {
    throw system_failure(Fault::unusable, "listen on a local socket");
  }
}

std::optional<LocalConnection> LocalListener::accept() {
  while (Descriptor peer{accept4(socket_.get(), nullptr, nullptr, local_socket_flags)}) {
    if (peer_is_this_user(peer)) return LocalConnection(std::move(peer));
  }
  return std::nullopt;
}

}  // namespace holdfast
