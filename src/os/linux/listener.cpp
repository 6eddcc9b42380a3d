// Connections by name, on Linux's abstract socket addresses.
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

#include "os/posix/kernel.h"
#include "os/posix/socket_channel.h"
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
class AbstractAddress final : public Address {
public:
  explicit AbstractAddress(std::string_view name) {
    if (!at_abstract_address(bind, socket_, name) || listen(socket_.get(), SOMAXCONN) != 0)
      throw system_failure(Fault::unusable, "listen on a local socket");
  }

  std::unique_ptr<Channel> accept() override {
    while (Descriptor peer{accept4(socket_.get(), nullptr, nullptr, local_socket_flags)}) {
      if (peer_is_this_user(peer)) return channel_over(std::move(peer));
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {socket_.handle()}; }

private:
  Descriptor socket_ = new_local_socket();
};

}  // namespace

std::unique_ptr<Address> open_address(std::string_view name) {
  return std::make_unique<AbstractAddress>(name);
}

std::unique_ptr<Channel> call_address(std::string_view name) {
  Descriptor socket = new_local_socket();
  if (!at_abstract_address(connect, socket, name) || !peer_is_this_user(socket)) return nullptr;
  return channel_over(std::move(socket));
}

}  // namespace holdfast
