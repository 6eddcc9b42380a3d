// Named pipes. They are the only kind that can be read without blocking.
#pragma once

#include <memory>

#include "os/channel.h"
#include "os/windows/win32.h"

namespace holdfast {

/// For a connected pipe that was opened with FILE_FLAG_OVERLAPPED.
std::unique_ptr<Channel> channel_over(Handle pipe);

struct PipeToChild {
  std::unique_ptr<Channel> ours;
  Handle theirs;
};

/// A helper makes a channel of its end.
PipeToChild new_pipe_to_helper();

/// Any program can write to its end, as its stdout or stderr.
PipeToChild new_pipe_for_output();

}  // namespace holdfast
