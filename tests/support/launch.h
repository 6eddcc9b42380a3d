// What it takes to start a program, and the last steps of a forked child that is to become it.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace holdfast::testing {

struct Launch {
  std::string program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  /// Empty to stay where the parent is.
  std::string folder;
};

/// Made before the fork, since a child of a threaded process should not allocate.
class ReadyLaunch {
public:
  explicit ReadyLaunch(const Launch& launch);

  /// `streams` become stdin, stdout and stderr.
  [[noreturn]] void become(const std::array<int, 3>& streams) const;

private:
  const Launch& launch_;
  std::vector<char*> arguments_;
  std::vector<char*> environment_;
};

/// For stdout or stderr.
int open_capture(const std::string& file);

/// 128 + the signal, if one ended it.
int exit_code_in(int wait_status);

}  // namespace holdfast::testing
