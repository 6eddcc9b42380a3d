#pragma once

#include <sys/types.h>

#include "os/posix/descriptor.h"
#include "os/posix/guard_messages.h"

namespace holdfast {

/// A forked child of the guard that waits until it is let go, and then becomes the command.
class CommandStart {
public:
  /// Forks, so the caller must have no other thread.
  explicit CommandStart(const GuardPlan& plan);

  /// Below zero if there is no child.
  [[nodiscard]] pid_t id() const { return id_; }

  void let_go();

  /// Why the command could not be started, if so. It is known once the child has ended.
  std::optional<StartFailure> failure();

private:
  Pipe gate_;
  Pipe failure_;
  pid_t id_;
  int fork_error_;
};

}  // namespace holdfast
