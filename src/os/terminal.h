#pragma once

#include <sys/types.h>

#include <optional>

#include "os/posix/descriptor.h"
#include "os/signals.h"

namespace holdfast {

/// The controlling terminal, if there is one, which this process's group can lend to another.
class Terminal {
public:
  Terminal();

  explicit operator bool() const { return static_cast<bool>(device_); }

  /// Whether it is both stdin and stdout, with this process in the foreground.
  [[nodiscard]] bool is_interactive() const;
  [[nodiscard]] bool is_ours() const { return is_with(own_group_); }
  [[nodiscard]] bool is_with(pid_t group) const;

  void lend_to(pid_t group) const;

  /// Does nothing if another live group has it by now, such as the shell.
  void take_back_from(pid_t group) const;

private:
  Descriptor device_;
  pid_t own_group_;
  /// Otherwise taking the terminal back, or logging under `stty tostop`, would suspend this process.
  std::optional<BlockedSignals> background_output_;
};

}  // namespace holdfast
