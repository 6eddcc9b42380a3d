#pragma once

#include <string>

namespace holdfast {

/// Scripts that teach a shell the commands and their options, from the same tables as the help.
std::string bash_completions();
std::string zsh_completions();
std::string fish_completions();

}  // namespace holdfast
