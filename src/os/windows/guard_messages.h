// What Holdfast says to a command's guard. The guard's only message is the command's `exit_field`.
#pragma once

#include "base/message.h"
#include "os/supervised.h"

namespace holdfast {

struct GuardPlan {
  Command command;
  StopTimes times;
  std::optional<Duration> grace;
  /// The guard inherits these, and they become the command's stdout and stderr.
  std::optional<WaitHandle> output;
  std::optional<WaitHandle> errors;
  /// Whether the guard is on the caller's console. Otherwise it has a hidden one, to be given this code page.
  bool shares_console;
  unsigned code_page;
};

/// The message after this one has the guard's handle to the command's job.
Message encode_guard_plan(const GuardPlan& plan);
GuardPlan decode_guard_plan(MessageReader& fields);

/// The first field of a message to the guard.
namespace guard_order {
/// It is followed by the two `StopTimes`.
inline constexpr const char* extend = "extend";
inline constexpr const char* stop = "stop";
/// It is followed by the number of an interrupt that Holdfast has had.
inline constexpr const char* interrupt = "interrupt";
}  // namespace guard_order

}  // namespace holdfast
