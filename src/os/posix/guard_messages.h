// What Holdfast and a command's guard say to each other.
#pragma once

#include "base/message.h"
#include "os/posix/inheritance.h"
#include "os/supervised.h"

namespace holdfast {

struct GuardPlan {
  Command command;
  StopTimes times;
  std::optional<Duration> grace;
  /// What the command is to start with.
  Inheritance inheritance;
  /// The descriptors that become its stdout and stderr, or -1 to leave those as they are.
  int output = -1;
  int errors = -1;
  /// What the `Understudy` tells the `Family`.
  Message family;
};

Message encode_guard_plan(const GuardPlan& plan);
GuardPlan decode_guard_plan(MessageReader& fields);

/// The first field of a message to the guard.
namespace guard_order {
/// It is followed by the two `StopTimes`.
inline constexpr const char* extend = "extend";
inline constexpr const char* stop = "stop";
/// It is followed by the number of a signal that Holdfast was sent, and by when that was.
inline constexpr const char* signal = "signal";
}  // namespace guard_order

/// The first field of a message from the guard.
namespace guard_report {
/// It is followed by the number of the signal that suspended the command.
inline constexpr const char* suspended = "suspended";
inline constexpr const char* resumed = "resumed";
/// It is followed by the list of processes that were passed a signal, and that the lock is kept for.
inline constexpr const char* waiting = "waiting";
/// It is followed by the fields of `encode_exit`.
inline constexpr const char* ended = "ended";
}  // namespace guard_report

struct GuardedExit {
  Exit exit;
  /// The command died of a signal, which its exit code alone does not say.
  bool by_signal = false;
};

Message encode_exit(const GuardedExit& ended);
GuardedExit decode_exit(MessageReader& fields);

}  // namespace holdfast
