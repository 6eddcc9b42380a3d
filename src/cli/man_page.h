#pragma once

#include <string>

namespace holdfast {

/// In roff, from the same tables as the help.
std::string man_page();

}  // namespace holdfast
