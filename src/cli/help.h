#pragma once

#include <string>

#include "cli/command_table.h"

namespace holdfast {

std::string general_help();
std::string command_help(const CommandEntry& command);

}  // namespace holdfast
