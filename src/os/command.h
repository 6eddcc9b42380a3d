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
  /// All but the first of `arguments` as they were written, on one line. Only Windows's cmd is given this in
  /// their place, since it does not split its line as other programs do.
  std::optional<std::string> written_arguments;
};

}  // namespace holdfast
