// A command and its end, each as one field of a message between Holdfast and the command's guard.
#pragma once

#include "base/message.h"
#include "os/supervised.h"

namespace holdfast {

std::string command_field(const Command& command);
Command read_command(MessageReader& message);

/// It has what the guard knows, and so neither `was_interrupted` nor `lost_guard`.
std::string exit_field(const Exit& exit);
Exit read_exit(MessageReader& message);

}  // namespace holdfast
