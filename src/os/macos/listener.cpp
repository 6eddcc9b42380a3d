// Connections by name, on sockets in a private folder.
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "os/file_tree.h"
#include "os/macos/descriptors.h"
#include "os/macos/socket_folder.h"
#include "os/posix/kernel.h"
#include "os/posix/socket_channel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// A name may be taken up again until its job ends, after five days at most. Only then can another process
/// remove a dead socket without the risk of removing its successor.
constexpr std::chrono::seconds age_of_unwanted_socket = 6 * 24h;

Descriptor new_local_socket(int type) {
  Descriptor made = own_socket(socket(AF_UNIX, type, 0));
  if (!made) throw system_failure(Fault::unusable, "make a local socket");
  return made;
}

/// Calls `bind` or `connect` with the address of `name`.
template <typename Call>
bool at_socket_named(Call call, const Descriptor& socket, const std::string& name) {
  const std::string path = socket_folder() + "/" + name;
  sockaddr_un address{};
  if (path.size() >= sizeof address.sun_path || name.find('/') != name.npos) {
    errno = EINVAL;
    return false;
  }
  address.sun_family = AF_UNIX;
  path.copy(address.sun_path, path.size());
  return call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

/// A killed process leaves its socket's file behind. The test for that must not connect, since a job's guard
/// takes any caller for the end of its job. So it uses the wrong type of socket, which fails in another way
/// for as long as any process has the listening one open.
void remove_if_dead(const std::string& name) {
  const Descriptor probe = new_local_socket(SOCK_DGRAM);
  if (!at_socket_named(connect, probe, name) && errno == ECONNREFUSED)
    unlink((socket_folder() + "/" + name).c_str());
}

void remove_old_sockets() {
  const std::string folder = socket_folder();
  const std::time_t latest = std::time(nullptr) - age_of_unwanted_socket.count();
  for (const std::string& name : names_in(folder).value_or(std::vector<std::string>())) {
    if (const auto file = facts_of(folder + "/" + name); file && file->stamp.seconds < latest)
      remove_if_dead(name);
  }
}

class SocketInFolder final : public Address {
public:
  explicit SocketInFolder(std::string_view name) : name_(name) {
    require_private_folder(socket_folder());
    remove_old_sockets();
    remove_if_dead(name_);
    if (!at_socket_named(bind, socket_, name_) || listen(socket_.get(), SOMAXCONN) != 0)
      throw system_failure(Fault::unusable, "listen on a local socket in " + socket_folder());
  }
  SocketInFolder(const SocketInFolder&) = delete;
  SocketInFolder& operator=(const SocketInFolder&) = delete;

  // The file stays if a guard has a copy of the socket, so that callers still wait for that guard.
  ~SocketInFolder() override {
    socket_ = Descriptor();
    try {
      remove_if_dead(name_);
    } catch (const Error&) {
      // A later listener removes it.
    }
  }

  std::unique_ptr<Channel> accept() override {
    while (Descriptor peer = own_socket(::accept(socket_.get(), nullptr, nullptr))) {
      if (peer_is_this_user(peer)) return channel_over(std::move(peer));
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {socket_.handle()}; }

private:
  std::string name_;
  Descriptor socket_ = new_local_socket(SOCK_STREAM);
};

}  // namespace

std::unique_ptr<Address> open_address(std::string_view name) {
  return std::make_unique<SocketInFolder>(name);
}

std::unique_ptr<Channel> call_address(std::string_view name) {
  Descriptor socket = new_local_socket(SOCK_STREAM);
  if (!at_socket_named(connect, socket, std::string(name)) || !peer_is_this_user(socket)) return nullptr;
  return channel_over(std::move(socket));
}

}  // namespace holdfast
