#include "os/process_table.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <set>

#include "base/text.h"
#include "os/linux/kernel/proc_files.h"
#include "os/posix/descendants.h"
#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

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

std::vector<ProcessEntry> read_processes_at_once() { return {}; }

std::int64_t start_time_now() {
  return real_clock().now().time_since_epoch() / (Duration(1s) / sysconf(_SC_CLK_TCK));
}

std::vector<std::string> process_arguments(pid_t id) {
  return split_list(read_process_file(id, "cmdline"), std::string_view("\0", 1));
}

std::vector<std::string> starting_environment(pid_t id) {
  return split(read_process_file(id, "environ"), std::string_view("\0", 1));
}

std::vector<ProcessEntry> list_descendants(std::set<int> ancestors) {
  if (has_lists_of_children()) return follow_lists_of_children(std::move(ancestors));
  return descendants_among(list_processes(), std::move(ancestors));
}

bool ignores_signal(pid_t id, int signal) {
  const auto stat = read_stat(id);
  return stat && has_signal(stat->ignored_signals, signal);
}

bool reads_null_device(pid_t id) { return target_of_descriptor(id, STDIN_FILENO) == "/dev/null"; }

std::optional<std::uint64_t> pipe_at(pid_t id, int descriptor) {
  const auto parts = split(target_of_descriptor(id, descriptor), "[]");
  if (parts.size() < 2 || parts[0] != "pipe:") return std::nullopt;
  return parse_integer(parts[1]);
}

std::optional<std::int64_t> start_time_of_earlier_parent(pid_t /*id*/) { return std::nullopt; }

}  // namespace holdfast
