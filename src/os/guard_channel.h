#pragma once

#include <sys/socket.h>
#include <sys/types.h>

#include <cerrno>
#include <optional>
#include <type_traits>
#include <variant>

#include "base/clock.h"
#include "os/exec.h"
#include "os/posix/descriptor.h"

namespace holdfast {

/// When the guard sends TERM and KILL, on `real_clock`, unless another order comes first.
struct GuardOrder {
  Instant ask;
  Instant force;
  /// Send TERM now, and KILL after the time between `ask` and `force`, or at `force` if that is sooner.
  bool stop_now = false;
};

struct CommandStarted {
  pid_t group;
};

struct CommandSuspended {
  int signal;
};

/// The command and what it started are gone.
struct CommandEnded {
  enum class Cause { itself, order, time };
  /// As from `waitpid`.
  int status;
  Cause cause = Cause::itself;
};

using GuardReport = std::variant<CommandStarted, StartFailure, CommandSuspended, CommandEnded>;

/// One end of the packet socket between Holdfast and its guard. Both are the same program, so values travel
/// as their bytes. Nothing blocks: either side must go on when the other is frozen.
template <typename Outgoing, typename Incoming>
class GuardChannel final : public Event {
  static_assert(std::is_trivially_copyable_v<Outgoing>);

public:
  explicit GuardChannel(Descriptor socket) : socket_(std::move(socket)) {}

  void send(const Outgoing& message) const {
    ::send(socket_.get(), &message, sizeof message, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  std::optional<Incoming> receive() {
    is_set();
    return std::exchange(next_, std::nullopt);
  }

  /// Whether the other end is gone, and all that it sent has been received.
  [[nodiscard]] bool closed() const { return closed_; }

  void hang_up() const { shutdown(socket_.get(), SHUT_WR); }

  bool is_set() override {
    while (!next_ && !closed_) {
      Incoming message{};
      const ssize_t size = recv(socket_.get(), &message, sizeof message, MSG_DONTWAIT);
      // A peer that left messages unread is reported once as a reset, ahead of its own last ones.
      if (size < 0 && errno != ECONNRESET) return false;
      if (size > 0) next_ = message;
      closed_ = size == 0;
    }
    return true;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {socket_.handle()}; }

private:
  Descriptor socket_;
  std::optional<Incoming> next_;
  bool closed_ = false;
};

}  // namespace holdfast
