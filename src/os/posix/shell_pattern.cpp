#include "os/shell_pattern.h"

#include <fnmatch.h>

namespace holdfast {

bool matches_shell_pattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

}  // namespace holdfast
