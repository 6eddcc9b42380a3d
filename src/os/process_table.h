#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace holdfast {

struct ProcessEntry {
  int id;
  int parent;
  int group;
  int session;
  /// It has not ended, and this process is permitted to signal it.
  bool stoppable;
  bool ended;
  /// It is suspended, or that is not known.
  bool may_be_suspended = true;
  /// It catches or ignores a request to stop, and so chooses its own exit code.
  bool handles_stop;
  std::string program;
  /// This tells it from a later process with the same id.
  std::int64_t start_time;
};

/// A process as a message names it: its program, and its id in brackets.
std::string describe(const ProcessEntry& process);

/// Nothing if there is no such process, or if the table cannot be read or is another namespace's.
std::optional<ProcessEntry> read_process(int id);

/// Whether it runs a Unix shell, also under the name of a script.
bool is_shell(const ProcessEntry& process);

int own_process_id();
int parent_process_id();

/// What `start_time` a process would have if it started now.
std::int64_t start_time_now();

/// Empty if they cannot be read, as while the process is ending or is changing its program.
std::vector<std::string> process_arguments(int id);

/// The environment that a process was started with, as `NAME=value`. Empty if it cannot be read.
std::vector<std::string> starting_environment(int id);

/// The first entry of such an environment that starts with `prefix`. Empty if there is none.
std::string entry_starting_with(std::string_view prefix, const std::vector<std::string>& environment);

/// Whether it was started with the value that this process has for `variable`.
bool was_started_with_our(const std::string& variable, int id);

/// Every process that can be seen. It is not one instant's picture: processes come and go while it is read.
std::vector<ProcessEntry> list_processes();

std::vector<ProcessEntry> list_descendants(std::set<int> ancestors);

/// For a helper. From then on it can tell whether a process that has lost its parent was started under
/// `ancestor`. Only Windows shows that, by the console that the two share.
void watch_for_orphans_of(int ancestor);
bool is_watched_orphan(const ProcessEntry& process);

/// Windows has no TERM, so there only a Holdfast can be asked.
bool can_be_asked_to_stop(const ProcessEntry& process);

/// These send TERM and KILL. They say whether this very process was still running to receive it. The first
/// kills one that cannot be asked.
bool ask_to_stop(const ProcessEntry& process);
bool force_to_stop(const ProcessEntry& process);

}  // namespace holdfast
