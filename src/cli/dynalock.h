// What the executable does when it is called through a link named `dynalock`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

bool is_called_dynalock(std::string_view program);

/// All of `command` is the command's, whatever looks like a flag. Gives the exit code.
int run_dynalock(const std::vector<std::string>& command);

}  // namespace holdfast
