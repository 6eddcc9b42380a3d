#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/event.h"
#include "base/message.h"
#include "os/channel.h"

namespace holdfast {

/// Carries messages between two processes of one user. It is set while one has come, or the peer is gone.
class Connection final : public Event {
public:
  explicit Connection(std::unique_ptr<Channel> channel) : channel_(std::move(channel)) {}

  /// Nothing if no process of this user listens on `name`.
  static std::optional<Connection> to(std::string_view name);

  /// Waits until `deadline` for a peer that does not read, and by default not at all, since it may be frozen.
  /// What is left goes with the next call. A peer that is gone is no error.
  void send(const Message& message, Instant deadline = {});

  /// Never blocks.
  std::optional<Message> receive();

  /// Nothing if the peer is gone, or has said nothing by `deadline`.
  std::optional<Message> receive_by(Instant deadline);

  /// Whether the peer is gone, and all that it sent has been received.
  [[nodiscard]] bool closed() { return is_set() && !next_; }

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {channel_->handle()}; }

private:
  std::unique_ptr<Channel> channel_;
  std::string unsent_;
  std::string received_;
  std::optional<Message> next_;
  bool peer_is_gone_ = false;
};

/// Listens on a name until the process ends. It is set while a caller waits.
class Listener final : public Event {
public:
  explicit Listener(std::string_view name) : address_(open_address(name)) {}

  /// Never blocks. Other users' processes are turned away.
  std::optional<Connection> accept();

  /// As `Address::anchors`.
  [[nodiscard]] std::vector<WaitHandle> anchors() const { return address_->anchors(); }

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return address_->handles(); }

private:
  std::unique_ptr<Address> address_;
  std::unique_ptr<Channel> next_;
};

}  // namespace holdfast
