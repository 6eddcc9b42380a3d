// The streams of bytes that each system supplies for a `Connection` and a `Listener`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/event.h"
#include "base/time.h"

namespace holdfast {

/// One end of a stream between two processes.
class Channel {
public:
  virtual ~Channel() = default;

  /// Never blocks. Gives the number of bytes that have been sent, or nothing if the peer is gone. The next
  /// call must start with the bytes that are left.
  virtual std::optional<std::size_t> send(std::string_view bytes) = 0;

  /// Returns when `send` may get further, or after `longest`.
  virtual void await_room(Duration longest) = 0;

  /// Never blocks. Gives some of the bytes that have come, if any have. Nothing once the peer is gone.
  virtual std::optional<std::string> receive() = 0;

  /// After `receive` has given no bytes, this is ready when it has more to give.
  [[nodiscard]] virtual WaitHandle handle() const = 0;
};

/// A name by which this user's processes can open channels to this one.
class Address {
public:
  virtual ~Address() = default;

  /// Never blocks. Null if no process of this user is calling.
  virtual std::unique_ptr<Channel> accept() = 0;

  /// One of these is ready when a caller has come.
  [[nodiscard]] virtual std::vector<WaitHandle> handles() const = 0;

  /// While any process has copies of these, callers wait for an answer, even if this one is dead.
  [[nodiscard]] virtual std::vector<WaitHandle> anchors() const { return handles(); }
};

std::unique_ptr<Address> open_address(std::string_view name);

/// Null if no process of this user has opened that address.
std::unique_ptr<Channel> call_address(std::string_view name);

}  // namespace holdfast
