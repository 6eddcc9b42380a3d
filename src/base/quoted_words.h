#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// Splits a line as Windows programs do, and as GitHub's runner splits `shell:` on every system. Double
/// quotes group words, and a quote mark itself is written \" or, inside quotes, "". Single quotes mean
/// nothing.
std::vector<std::string> shell_words(std::string_view line);

}  // namespace holdfast
