#pragma once

#include <sys/types.h>

#include <vector>

namespace holdfast {

struct ProcessEntry {
  pid_t id;
  pid_t parent;
  pid_t group;
  pid_t session;
  /// It has not ended, and this process is permitted to signal it.
  bool stoppable;
};

/// Every process in /proc. It is not one instant's picture: processes come and go while it is read.
std::vector<ProcessEntry> list_processes();

std::vector<ProcessEntry> list_descendants(pid_t ancestor);

/// This process's open descriptors.
std::vector<int> list_descriptors();

}  // namespace holdfast
