#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace holdfast {

/// A program to start. It inherits whatever is not set here.
struct Command {
  /// The first is looked up on PATH.
  std::vector<std::string> arguments;
  /// Changes to the environment. A variable with no value is removed.
  std::map<std::string, std::optional<std::string>> environment;
  std::optional<std::string> directory;
};

}  // namespace holdfast
