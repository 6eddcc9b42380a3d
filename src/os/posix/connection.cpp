#include "os/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {

Connection::Connection(Descriptor socket) : socket_(std::make_unique<Descriptor>(std::move(socket))) {}
Connection::Connection(Connection&&) noexcept = default;
Connection& Connection::operator=(Connection&&) noexcept = default;
Connection::~Connection() = default;

void Connection::send(const Message& message, Instant deadline) {
  constexpr int poll_milliseconds = 100;
  unsent_ += encode_message(message);
  while (!unsent_.empty()) {
    const ssize_t sent = ::send(socket_->get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) return unsent_.clear();
    if (sent < 0 && real_clock().now() >= deadline) return;
    pollfd writable{socket_->get(), POLLOUT, 0};
    if (sent < 0) poll(&writable, 1, poll_milliseconds);
    if (sent > 0) unsent_.erase(0, sent);
  }
}

bool Connection::is_set() {
  std::array<char, 4096> block{};
  while (!next_ && !(next_ = take_message(received_)) && !peer_is_gone_) {
    const ssize_t count = recv(socket_->get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    if (count > 0) received_.append(block.data(), count);
    peer_is_gone_ = count <= 0;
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

std::vector<WaitHandle> Connection::handles() const { return {socket_->handle()}; }

}  // namespace holdfast
