// Reading /proc. It counts as empty if it is another PID namespace's, where the same ids are other processes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

/// Most kernels list each process's children. That is quick however many processes there are, and it has the
/// children that `hidepid` hides.
bool has_lists_of_children();
std::vector<int> listed_child_ids(int parent);

/// Empty if it cannot be read.
std::string read_process_file(int id, std::string_view name);

/// The path that a descriptor is open on, or a text such as `pipe:[123]`. Empty if it cannot be read.
std::string target_of_descriptor(int id, int descriptor);

struct ProcessStat {
  std::string program;
  bool ended;
  bool suspended;
  int parent;
  int group;
  int session;
  std::int64_t start_time;
  /// Bit masks for `has_signal`.
  std::uint64_t ignored_signals;
  std::uint64_t caught_signals;
};

std::optional<ProcessStat> read_stat(int id);

inline bool has_signal(std::uint64_t mask, int signal) { return ((mask >> (signal - 1)) & 1U) != 0; }

}  // namespace holdfast
