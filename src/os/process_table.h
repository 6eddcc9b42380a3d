#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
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
  /// It catches or ignores a request to stop, and so chooses its own exit code.
  bool handles_stop;
  std::string program;
  /// Tells it from a later process with the same id.
  std::int64_t start_time;
};

std::optional<ProcessEntry> read_process(pid_t id);

int own_process_id();

/// What `start_time` a process would have if it started now.
std::int64_t start_time_now();

/// Empty if they cannot be read, as while the process is ending or is changing its program.
std::vector<std::string> process_arguments(pid_t id);

/// The environment that a process was started with, as `NAME=value`. Empty if it cannot be read.
std::vector<std::string> starting_environment(pid_t id);

/// The first entry of such an environment that starts with `prefix`. Empty if there is none.
std::string entry_starting_with(std::string_view prefix, const std::vector<std::string>& environment);

/// Whether it was started with the value that this process has for `variable`.
bool was_started_with_our(const std::string& variable, pid_t id);

/// Every process in /proc. It is not one instant's picture: processes come and go while it is read.
std::vector<ProcessEntry> list_processes();

std::vector<ProcessEntry> list_descendants(pid_t ancestor);

/// TERM and KILL. They say whether this very process was still running to receive it.
bool ask_to_stop(const ProcessEntry& process);
bool force_to_stop(const ProcessEntry& process);

/// This process's open descriptors.
std::vector<int> list_descriptors();

}  // namespace holdfast
