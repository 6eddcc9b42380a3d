#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// What a process was started with.
struct StartBlock {
  std::vector<std::string> arguments;
  /// It is empty for a restricted program, such as /bin/sh. A few entries of the kernel's may follow it.
  std::vector<std::string> environment;
};

/// Reads what macOS gives for KERN_PROCARGS2: the number of arguments as an `int`, the executable's path,
/// padding, the arguments and the environment. Each text ends with a zero byte.
StartBlock parse_start_block(std::string_view bytes);

}  // namespace holdfast
