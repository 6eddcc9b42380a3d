#pragma once

#include <string>

#include "support/project_paths.h"

namespace holdfast::testing {

/// A line of sh that lists the descriptors which its programs inherit. With macOS's code it leaves out the
/// pipe that marks a command's processes.
inline std::string list_descriptors() {
  return has_macos_code() ? "ls --ignore=230 /proc/self/fd" : "ls /proc/self/fd";
}

}  // namespace holdfast::testing
