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

/// The whole life of the guard, a process forked with every signal blocked. It is the command's parent, and
/// stops it and its descendants on time whether Holdfast is busy, frozen or dead. It keeps the descriptors
/// that it was forked with, so a lock that rests on a connection lasts until the command is gone.
[[noreturn]] void become_guard(const GuardPlan& plan, Descriptor socket);

}  // namespace holdfast
