#include "os/connection.h"

#include <utility>

#include "os/system.h"

namespace holdfast {

std::optional<Connection> Connection::to(std::string_view name) {
  auto channel = call_address(name);
  if (!channel) return std::nullopt;
  return Connection(std::move(channel));
}

void Connection::send(const Message& message, Instant deadline) {
  constexpr Duration between_looks_at_the_clock = 100ms;
  unsent_ += encode_message(message);
  while (!unsent_.empty()) {
    const auto sent = channel_->send(unsent_);
    if (!sent) return unsent_.clear();
    if (*sent == 0 && real_clock().now() >= deadline) return;
    if (*sent == 0) channel_->await_room(between_looks_at_the_clock);
    unsent_.erase(0, *sent);
  }
}

bool Connection::is_set() {
  while (!next_ && !(next_ = take_message(received_)) && !peer_is_gone_) {
    const auto bytes = channel_->receive();
    if (bytes && bytes->empty()) return false;
    if (bytes) received_ += *bytes;
    peer_is_gone_ = !bytes;
  }
  return true;
}

std::optional<Message> Connection::receive() {
  is_set();
  return std::exchange(next_, std::nullopt);
}

std::optional<Message> Connection::receive_by(Instant deadline) {
  real_clock().sleep_until(deadline, {this});
  return receive();
}

bool Listener::is_set() {
  if (!next_) next_ = address_->accept();
  return next_ != nullptr;
}

std::optional<Connection> Listener::accept() {
  if (!is_set()) return std::nullopt;
  return Connection(std::move(next_));
}

}  // namespace holdfast
