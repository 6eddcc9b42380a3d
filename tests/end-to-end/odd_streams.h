// Streams that are closed, full, broken or unread.
#pragma once

#include <string>

#include "support/process.h"

namespace holdfast::testing {

/// `command` with a shell's `redirections`, such as ">&-". The shell becomes the command.
Words redirected(const std::string& redirections, const Words& command);

/// `command` with descriptor `stream` on a pipe whose reader has gone.
Words with_broken_pipe(int stream, const Words& command);

/// A named pipe that stays open, and that nobody reads.
class UnreadPipe {
public:
  UnreadPipe();

  std::string path() const { return folder_ / "pipe"; }

  /// Waits until a writer would block.
  bool fills_up() const;
  /// Leaves no room for even one byte.
  void fill() const;
  void drain() const;

private:
  ScratchDir folder_;
  OpenFd both_ends_;
};

}  // namespace holdfast::testing
