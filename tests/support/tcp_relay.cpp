#include "support/tcp_relay.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <list>
#include <vector>

namespace holdfast::testing {
namespace {

struct RelayedPair {
  OpenFd client;
  OpenFd server;
};

/// False once `from` has closed.
bool pass_on(const OpenFd& from, const OpenFd& to) {
  std::array<char, 16384> block{};
  const ssize_t count = recv(from.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (count < 0) return errno == EAGAIN;
  return count > 0 && send(to.get(), block.data(), count, MSG_NOSIGNAL) == count;
}

}  // namespace

TcpRelay::TcpRelay(int target_port)
    : listener_(port_.listen()),
      thread_([this, target_port](const std::stop_token& stop) { relay(stop, target_port); }) {}

void TcpRelay::relay(const std::stop_token& stop, int target_port) {
  std::list<RelayedPair> pairs;
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
    for (const auto& pair : pairs) {
      if (mode_ != Mode::silent) watched.push_back({pair.client.get(), POLLIN, 0});
      if (mode_ == Mode::passing) watched.push_back({pair.server.get(), POLLIN, 0});
    }
    poll(watched.data(), watched.size(), 20);
    if (watched.front().revents != 0) {
      auto& pair = pairs.emplace_back();
      pair.client.reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      pair.server.reset(connect_to_loopback(target_port));
    }
    const Mode mode = mode_;
    if (mode == Mode::silent) continue;
    pairs.remove_if([&](const RelayedPair& pair) {
      return mode == Mode::cutting || !pass_on(pair.client, pair.server) ||
             (mode == Mode::passing && !pass_on(pair.server, pair.client));
    });
  }
}

}  // namespace holdfast::testing
