#pragma once

#include <sys/types.h>

#include <functional>

#include "os/posix/descriptor.h"

namespace holdfast {

/// The program name of every guard. What kills Holdfast by its group or its name must miss them.
inline constexpr const char* guard_name = "lock-guard";

struct GuardFork {
  pid_t id;
  /// For a `GuardChannel`.
  Descriptor socket;
};

/// Forks a process that blocks every signal, does `life` with the socket's other end, and exits. It keeps the
/// descriptors that it was forked with, so a lock that rests on a connection lasts as long as it does.
GuardFork fork_guard(const std::function<void(Descriptor)>& life);

}  // namespace holdfast
