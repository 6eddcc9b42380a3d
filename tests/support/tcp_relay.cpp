#include "support/tcp_relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <deque>
#include <list>
#include <vector>

namespace holdfast::testing {
namespace {

using RelayClock = std::chrono::steady_clock;

constexpr std::size_t most_bytes_kept = 1 << 20;
/// A sender has to wait once this much is on its way, as it would for TCP's window.
constexpr std::size_t most_blocks_on_the_way = 64;
/// A change of mode is noticed within this.
constexpr std::chrono::milliseconds longest_relay_sleep{20};

/// One direction of one connection.
class Flow {
public:
  /// Takes in what `from` has sent, and gives a copy. `link_is_free` is when the link has carried all that
  /// came before.
  std::string take_from(const OpenFd& from, const Link& link, RelayClock::time_point& link_is_free) {
    if (!wants_more()) return {};
    std::array<char, 16384> block{};
    const ssize_t count = recv(from.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return {};
    std::string bytes(block.data(), std::max<ssize_t>(count, 0));
    has_ended_ = bytes.empty();
    link_is_free = std::max(link_is_free, RelayClock::now());
    if (link.bytes_a_second > 0)
      link_is_free += std::chrono::microseconds(bytes.size() * 1'000'000 / link.bytes_a_second);
    on_the_way_.push_back({link_is_free + link.round_trip / 2, bytes});
    return bytes;
  }

  /// Passes on what has arrived. False once the sender's hang-up has.
  bool give_to(const OpenFd& to) {
    while (!on_the_way_.empty() && on_the_way_.front().arrives <= RelayClock::now()) {
      std::string& bytes = on_the_way_.front().bytes;
      if (bytes.empty()) return false;
      const ssize_t sent = send(to.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent < 0 && errno == EAGAIN) return true;
      // If the receiver has gone, the other flow brings that news after the receiver's last bytes.
      bytes.erase(0, sent < 0 ? bytes.size() : sent);
      if (bytes.empty()) on_the_way_.pop_front();
    }
    return true;
  }

  /// Adds what is to wake the relay for this flow.
  void watch(const OpenFd& from, const OpenFd& to, std::vector<pollfd>& watched,
             RelayClock::time_point& wake) const {
    if (wants_more()) watched.push_back({from.get(), POLLIN, 0});
    if (on_the_way_.empty()) return;
    if (on_the_way_.front().arrives > RelayClock::now()) {
      wake = std::min(wake, on_the_way_.front().arrives);
    } else {
      watched.push_back({to.get(), POLLOUT, 0});
    }
  }

private:
  /// An empty one stands for a hang-up.
  struct Block {
    RelayClock::time_point arrives;
    std::string bytes;
  };

  bool wants_more() const { return !has_ended_ && on_the_way_.size() < most_blocks_on_the_way; }

  std::deque<Block> on_the_way_;
  bool has_ended_ = false;
};

struct RelayedPair {
  OpenFd client;
  OpenFd server;
  int number = 0;
  Flow requests;
  Flow replies;
};

void send_without_delay(const OpenFd& socket) {
  const int on = 1;
  setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void poll_until(std::vector<pollfd>& watched, RelayClock::time_point wake) {
  const timespec left{0, std::max<long>(std::chrono::nanoseconds(wake - RelayClock::now()).count(), 0)};
  ppoll(watched.data(), watched.size(), &left, nullptr);
}

}  // namespace

TcpRelay::TcpRelay(int target_port, const Link& link)
    : listener_(port_.listen()),
      link_(link),
      thread_([this, target_port](const std::stop_token& stop) { relay(stop, target_port); }) {}

void TcpRelay::set(const Link& link) {
  const std::lock_guard guard(mutex_);
  link_ = link;
}

std::string TcpRelay::requests() const {
  const std::lock_guard guard(mutex_);
  return requests_;
}

void TcpRelay::relay(const std::stop_token& stop, int target_port) {
  std::list<RelayedPair> pairs;
  RelayClock::time_point way_there_is_free;
  RelayClock::time_point way_back_is_free;
  while (!stop.stop_requested()) {
    std::vector<pollfd> watched{{listener_.get(), POLLIN, 0}};
    auto wake = RelayClock::now() + longest_relay_sleep;
    for (auto& pair : pairs) {
      if (pair.number == stranded_) {
        if (closes_stranded_client_) pair.client.reset();
        continue;
      }
      if (mode_ != Mode::silent) pair.requests.watch(pair.client, pair.server, watched, wake);
      if (mode_ == Mode::passing) pair.replies.watch(pair.server, pair.client, watched, wake);
    }
    poll_until(watched, wake);
    if (watched.front().revents != 0) {
      auto& pair = pairs.emplace_back();
      pair.number = ++accepted_;
      pair.client.reset(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      pair.server.reset(connect_to_loopback(target_port));
      send_without_delay(pair.client);
      send_without_delay(pair.server);
    }
    const Mode mode = mode_;
    if (mode == Mode::silent) continue;
    const std::lock_guard guard(mutex_);
    pairs.remove_if([&](RelayedPair& pair) {
      if (pair.number == stranded_) return false;
      if (mode == Mode::cutting || pair.server.get() < 0) return true;
      const std::string sent = pair.requests.take_from(pair.client, link_, way_there_is_free);
      if (requests_.size() < most_bytes_kept) requests_ += sent;
      bytes_moved_ += sent.size();
      if (!pair.requests.give_to(pair.server)) return true;
      if (mode != Mode::passing) return false;
      bytes_moved_ += pair.replies.take_from(pair.server, link_, way_back_is_free).size();
      return !pair.replies.give_to(pair.client);
    });
  }
}

}  // namespace holdfast::testing
