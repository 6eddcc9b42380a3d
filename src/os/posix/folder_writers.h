#pragma once

#include <string>

#include "os/posix/descriptor.h"

namespace holdfast {

/// Lets everyone who may write to `folder` read a new file in it, whatever this process's umask and group
/// are. Returns false, with `errno` set, if the folder or the file cannot be examined.
[[nodiscard]] bool share_with_writers_of(const std::string& folder, const Descriptor& file);

}  // namespace holdfast
