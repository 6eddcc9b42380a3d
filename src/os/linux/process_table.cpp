#include "os/process_table.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <set>

#include "base/text.h"
#include "os/linux/proc_files.h"
#include "os/system.h"

namespace holdfast {
namespace {

bool signal_if_running(const ProcessEntry& process, int signal) {
  const auto now = read_process(process.id);
  return now && !now->ended && now->start_time == process.start_time && kill(process.id, signal) == 0;
}

std::vector<ProcessEntry> follow_lists_of_children(std::set<int> family) {
  std::vector<ProcessEntry> descendants;
  for (std::vector<int> parents(family.begin(), family.end()); !parents.empty();) {
    const int parent = parents.back();
    parents.pop_back();
    for (const int id : listed_child_ids(parent)) {
      const auto child = read_process(id);
      if (!child || child->parent != parent || !family.insert(id).second) continue;
      descendants.push_back(*child);
      parents.push_back(id);
    }
  }
  return descendants;
}

}  // namespace

std::optional<ProcessEntry> read_process(pid_t id) {
  const auto stat = read_stat(id);
  if (!stat) return std::nullopt;
  return ProcessEntry{.id = id,
                      .parent = stat->parent,
                      .group = stat->group,
                      .session = stat->session,
                      .stoppable = !stat->ended && (kill(id, 0) == 0 || errno != EPERM),
                      .ended = stat->ended,
                      .may_be_suspended = stat->suspended,
                      .handles_stop = has_signal(stat->ignored_signals | stat->caught_signals, SIGTERM),
                      .program = stat->program,
                      .start_time = stat->start_time};
}

bool is_shell(const ProcessEntry& process) {
  constexpr std::array<std::string_view, 5> shells{"sh", "bash", "dash", "ash", "zsh"};
  const auto arguments = process_arguments(process.id);
  const std::string program = arguments.empty() ? process.program : split(arguments.front(), "/").back();
  return std::ranges::find(shells, program) != shells.end();
}

int parent_process_id() { return getppid(); }

int own_process_id() { return getpid(); }

std::int64_t start_time_now() {
  return real_clock().now().time_since_epoch() / (Duration(1s) / sysconf(_SC_CLK_TCK));
}

std::vector<std::string> process_arguments(pid_t id) {
  return split_list(read_process_file(id, "cmdline"), std::string_view("\0", 1));
}

std::vector<std::string> starting_environment(pid_t id) {
  return split(read_process_file(id, "environ"), std::string_view("\0", 1));
}

std::vector<ProcessEntry> list_processes() {
  std::vector<ProcessEntry> processes;
  std::set<pid_t> seen;
  // Later passes are short, and find the child of a process that forked and ended during an earlier one.
  for (int pass = 0; pass < 3; ++pass) {
    for (const pid_t id : listed_process_ids()) {
      if (!seen.insert(id).second) continue;
      if (const auto process = read_process(id)) processes.push_back(*process);
    }
  }
  return processes;
}

std::vector<ProcessEntry> list_descendants(std::set<int> ancestors) {
  if (has_lists_of_children()) return follow_lists_of_children(std::move(ancestors));
  const auto processes = list_processes();
  std::vector<ProcessEntry> descendants;
  std::set<pid_t> family = std::move(ancestors);
  // Ids wrap around, so a child may be listed before its parent.
  for (std::size_t known = 0; known != family.size();) {
    known = family.size();
    for (const ProcessEntry& process : processes) {
      if (family.contains(process.parent) && family.insert(process.id).second) descendants.push_back(process);
    }
  }
  return descendants;
}

bool ask_to_stop(const ProcessEntry& process) {
  if (!signal_if_running(process, SIGTERM)) return false;
  // One that is suspended would not act on it.
  if (process.may_be_suspended) signal_if_running(process, SIGCONT);
  return true;
}

bool force_to_stop(const ProcessEntry& process) { return signal_if_running(process, SIGKILL); }

}  // namespace holdfast
