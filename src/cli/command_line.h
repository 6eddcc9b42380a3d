#pragma once

#include <string>
#include <vector>

namespace holdfast {

/// `arguments` leaves out the program's name. Gives the exit code.
int run_command_line(std::vector<std::string> arguments);

}  // namespace holdfast
