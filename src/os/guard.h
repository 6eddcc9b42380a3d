#pragma once

#include "os/command.h"
#include "os/guard_channel.h"
#include "os/terminal.h"

namespace holdfast {

struct GuardPlan {
  const Command& command;
  GuardOrder order;
  const Terminal& terminal;
  /// Whether the command has the terminal from its start.
  bool in_foreground;
};

/// The whole life of a command's guard. It is the command's parent, and stops it and its descendants on time
/// whether Holdfast is busy, frozen or dead.
void live_as_guard(const GuardPlan& plan, Descriptor socket);

}  // namespace holdfast
