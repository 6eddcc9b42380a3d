#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/clock.h"
#include "os/posix/descriptor.h"

namespace holdfast {

/// Joins two processes of one user, and carries one message each way.
class LocalConnection final : public Event {
public:
  explicit LocalConnection(Descriptor socket) : socket_(std::move(socket)) {}

  /// Both ends, to be parted by a fork.
  static std::pair<LocalConnection, LocalConnection> pair();

  /// Nothing if no process of this user listens on `name`.
  static std::optional<LocalConnection> to(std::string_view name);

  /// A peer that is gone is not an error: it shows as an empty message from it.
  void send(std::string_view message);

  /// Set once the peer has sent its message, or is gone.
  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {socket_.handle()}; }

  [[nodiscard]] const std::string& message() const { return message_; }

private:
  Descriptor socket_;
  std::string message_;
  bool complete_ = false;
};

/// Listens on an abstract name, which needs no folder and vanishes with the process.
class LocalListener {
public:
  explicit LocalListener(std::string_view name);

  /// Never blocks. Other users' processes are turned away.
  std::optional<LocalConnection> accept();

  [[nodiscard]] WaitHandle handle() const { return socket_.handle(); }

private:
  Descriptor socket_;
};

}  // namespace holdfast
