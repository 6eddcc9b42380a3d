// Windows gives a program one line, which the program splits into its arguments.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace holdfast::windows {

/// The line that an ordinary program splits into `arguments`, of which the first is its name.
std::string command_line_of(const std::vector<std::string>& arguments);

/// The same for a program of Git's bash or of Cygwin, which splits its line by other rules.
std::string cygwin_line_of(const std::vector<std::string>& arguments);

/// What follows cmd's name so that it runs the batch file that is the first of `arguments`. Nothing if one of
/// them has a character that cmd would act on even between quote marks.
std::optional<std::string> batch_line_of(const std::vector<std::string>& arguments);

}  // namespace holdfast::windows
