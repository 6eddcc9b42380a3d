#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace holdfast {

struct ProcessEntry {
  pid_t id;
  pid_t parent;
  pid_t group;
  pid_t session;
  /// It has not ended, and this process is permitted to signal it.
  bool stoppable;
  bool ended;
  std::string program;
  /// Tells it from a later process with the same id.
  std::int64_t start_time;
};

std::optional<ProcessEntry> read_process(pid_t id);

/// The environment that a process was started with, as `NAME=value`. Empty if it cannot be read.
std::vector<std::string> starting_environment(pid_t id);

/// Every process in /proc. It is not one instant's picture: processes come and go while it is read.
std::vector<ProcessEntry> list_processes();

std::vector<ProcessEntry> list_descendants(pid_t ancestor);

/// This process's open descriptors.
std::vector<int> list_descriptors();

}  // namespace holdfast
