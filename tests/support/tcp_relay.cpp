#include "support/tcp_relay.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <list>
#include <vector>

namespace holdfast::testing {
namespace {

constexpr std::size_t most_bytes_kept = 1 << 20;

struct RelayedPair {
  OpenFd client;
  OpenFd server;
  int number = 0;
};

/// False once `from` has closed. What passes is added to `passed`.
bool pass_on(const OpenFd& from, const OpenFd& to, std::string& passed) {
  std::array<char, 16384> block{};
  const ssize_t count = recv(from.get(), block.data(), block.size(), MSG_DONTWAIT);
  if (count < 0) return errno == EAGAIN;
  passed.append(block.data(), count);
  return count > 0 && send(to.get(), block.data(), count, MSG_NOSIGNAL) == count;
}

}  // namespace

TcpRelay::TcpRelay(int target_port)
    : listener_(port_.listen()),
      thread_([this, target_port](const std::stop_token& stop) { relay(stop, target_port); }) {}

std::string TcpRelay::requests() const {
  const std::lock_guard noting(noting_);
  return requests_;
}

void TcpRelay::relay(const std::stop_token& stop, int target_port) {
  std::list<RelayedPair> pairs;
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
    for (auto& pair : pairs) {
      if (pair.number == stranded_) {
        if (closes_stranded_client_) pair.client.reset();
        continue;
      }
      if (mode_ != Mode::silent) watched.push_back({pair.client.get(), POLLIN, 0});
      if (mode_ == Mode::passing) watched.push_back({pair.server.get(), POLLIN, 0});
    }
    poll(watched.data(), watched.size(), 20);
    if (watched.front().revents != 0) {
      auto& pair = pairs.emplace_back();
      pair.number = ++accepted_;
      pair.client.reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      pair.server.reset(connect_to_loopback(target_port));
    }
    const Mode mode = mode_;
    if (mode == Mode::silent) continue;
    const std::lock_guard noting(noting_);
    if (requests_.size() > most_bytes_kept) requests_.resize(most_bytes_kept);
    std::string replies;
    pairs.remove_if([&](const RelayedPair& pair) {
      if (pair.number == stranded_) return false;
      return mode == Mode::cutting || !pass_on(pair.client, pair.server, requests_) ||
             (mode == Mode::passing && !pass_on(pair.server, pair.client, replies));
    });
  }
}

}  // namespace holdfast::testing
