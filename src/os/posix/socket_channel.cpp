#include "os/posix/socket_channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace holdfast {
namespace {

class SocketChannel final : public Channel {
public:
  explicit SocketChannel(Descriptor socket) : socket_(std::move(socket)) {}

  std::optional<std::size_t> send(std::string_view bytes) override {
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    if (errno == EAGAIN || errno == EINTR) return 0;
    return std::nullopt;
  }

  void await_room(Duration longest) override {
    pollfd writable{socket_.get(), POLLOUT, 0};
    poll(&writable, 1, static_cast<int>(to_milliseconds(longest)));
  }

  std::optional<std::string> receive() override {
    std::array<char, 4096> block{};
    const ssize_t count = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    if (count > 0) return std::string(block.data(), count);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return "";
    return std::nullopt;
  }

  [[nodiscard]] WaitHandle handle() const override { return socket_.handle(); }

private:
  Descriptor socket_;
};

}  // namespace

std::unique_ptr<Channel> channel_over(Descriptor socket) {
  return std::make_unique<SocketChannel>(std::move(socket));
}

}  // namespace holdfast
