#include "support/tcp_relay.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>
#include <list>
#include <optional>
#include <vector>

namespace holdfast::testing {
namespace {

using RelayClock = std::chrono::steady_clock;

constexpr std::size_t most_bytes_kept = 1 << 20;
/// A sender has to wait once this much is on its way, as it would for TCP's window.
constexpr std::size_t most_bytes_on_the_way = 1 << 20;
constexpr std::size_t largest_relayed_block = 16384;
/// Connections share a narrow link by taking turns, and each turn lasts for this part of a second at most.
constexpr std::size_t link_turns_a_second = 50;
/// A change of mode is noticed within this.
constexpr std::chrono::milliseconds longest_relay_sleep{20};

/// What is to wake the relay.
struct RelayWatch {
  void wait() {
    const timespec left{0, std::max<long>(std::chrono::nanoseconds(wake - RelayClock::now()).count(), 0)};
    ppoll(sockets.data(), sockets.size(), &left, nullptr);
  }

  std::vector<pollfd> sockets;
  RelayClock::time_point wake = RelayClock::now() + longest_relay_sleep;
};

/// One direction of one connection.
class Flow {
public:
  void add_to(RelayWatch& watch, const OpenFd& from, const OpenFd& to) {
    const auto now = RelayClock::now();
    if (turn_ends_ > now) {
      watch.wake = std::min(watch.wake, turn_ends_);
    } else if (!has_ended_ && bytes_on_the_way_ < most_bytes_on_the_way) {
      watched_at_ = watch.sockets.size();
      watch.sockets.push_back({from.get(), POLLIN, 0});
    }
    if (on_the_way_.empty()) return;
    if (on_the_way_.front().arrives > now) {
      watch.wake = std::min(watch.wake, on_the_way_.front().arrives);
    } else {
      watch.sockets.push_back({to.get(), POLLOUT, 0});
    }
  }

  /// Takes in what `watch` saw the sender send, and gives a copy. `link_is_free` is when the link has carried
  /// all that came before.
  std::string take_in(const RelayWatch& watch, const Link& link, RelayClock::time_point& link_is_free) {
    if (!watched_at_ || watch.sockets.at(*watched_at_).revents == 0) return {};
    const std::size_t rate = link.bytes_a_second;
    std::string bytes(rate == 0 ? largest_relayed_block : rate / link_turns_a_second + 1, '\0');
    const ssize_t count = recv(watch.sockets.at(*watched_at_).fd, bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return {};
    bytes.resize(std::max<ssize_t>(count, 0));
    has_ended_ = bytes.empty();
    link_is_free = std::max(link_is_free, RelayClock::now());
    if (rate > 0) link_is_free += std::chrono::nanoseconds(bytes.size() * 1'000'000'000 / rate);
    turn_ends_ = link_is_free;
    bytes_on_the_way_ += bytes.size();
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
      const std::size_t done = sent < 0 ? bytes.size() : sent;
      bytes.erase(0, done);
      bytes_on_the_way_ -= done;
      if (bytes.empty()) on_the_way_.pop_front();
    }
    return true;
  }

  /// The sender's place in a watch means nothing in the next one.
  void forget_watch() { watched_at_.reset(); }

private:
  /// An empty one stands for a hang-up.
  struct Block {
    RelayClock::time_point arrives;
    std::string bytes;
  };

  std::deque<Block> on_the_way_;
  std::size_t bytes_on_the_way_ = 0;
  /// When the link has taken the last block. Reading no sooner keeps a large upload from blocking the others.
  RelayClock::time_point turn_ends_;
  std::optional<std::size_t> watched_at_;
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
    RelayWatch watch{.sockets = {{listener_.get(), POLLIN, 0}}};
    for (auto& pair : pairs) {
      pair.requests.forget_watch();
      pair.replies.forget_watch();
      if (pair.number == stranded_) {
        if (closes_stranded_client_) pair.client.reset();
        continue;
      }
      if (mode_ != Mode::silent) pair.requests.add_to(watch, pair.client, pair.server);
      if (mode_ == Mode::passing) pair.replies.add_to(watch, pair.server, pair.client);
    }
    watch.wait();
    if (watch.sockets.front().revents != 0) {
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
      const std::string sent = pair.requests.take_in(watch, link_, way_there_is_free);
      if (requests_.size() < most_bytes_kept) requests_ += sent;
      bytes_moved_ += sent.size();
      if (!pair.requests.give_to(pair.server)) return true;
      if (mode != Mode::passing) return false;
      bytes_moved_ += pair.replies.take_in(watch, link_, way_back_is_free).size();
      return !pair.replies.give_to(pair.client);
    });
  }
}

}  // namespace holdfast::testing
