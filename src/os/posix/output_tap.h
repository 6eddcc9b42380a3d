#pragma once

#include "base/stream.h"
#include "base/tasks.h"
#include "os/posix/descriptor.h"
#include "os/streams.h"

namespace holdfast {

/// A pipe for a command to write to. A task shows what comes to a listener, and prints it.
class OutputTap {
public:
  OutputTap(Stream stream, Sink listener);
  OutputTap(const OutputTap&) = delete;
  OutputTap& operator=(const OutputTap&) = delete;

  /// Finishes with what was written so far. It does not wait for the pipe's end, since a daemon that the
  /// command left may keep that open.
  ~OutputTap();

  [[nodiscard]] const Descriptor& input() const { return pipe_.write_end; }

private:
  void pump();
  void pass_on_what_is_waiting();

  Stream stream_;
  Sink listener_;
  std::size_t bytes_seen_ = 0;
  Pipe pipe_;
  std::unique_ptr<Flag> finish_;
  std::unique_ptr<Task> task_;
};

}  // namespace holdfast
