#pragma once

#include <optional>

#include "os/local_socket.h"

namespace holdfast {

struct DetachedFork {
  /// The child's process id in the parent, and nothing in the child.
  std::optional<int> child;
  LocalConnection other_side;
};

/// Forks a child into a session of its own, so that it outlives this process and its terminal.
DetachedFork fork_detached();

/// Points stdin, stdout and stderr at /dev/null, so that whoever reads them sees their end.
void close_standard_streams();

/// Makes a write to a closed pipe or socket fail, instead of ending the process. Children are not affected.
void survive_broken_pipes();

}  // namespace holdfast
