// The part of the process table that is the same on every Unix.
#include "os/process_table.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/text.h"
#include "os/posix/kernel.h"

namespace holdfast {
namespace {

bool signal_if_running(const ProcessEntry& process, int signal) {
  const auto now = read_process(process.id);
  return now && !now->ended && now->start_time == process.start_time && kill(process.id, signal) == 0;
}

}  // namespace

bool is_shell(const ProcessEntry& process) {
  constexpr std::array<std::string_view, 5> shells{"sh", "bash", "dash", "ash", "zsh"};
  const auto arguments = process_arguments(process.id);
  const std::string program = arguments.empty() ? process.program : split(arguments.front(), "/").back();
  return std::ranges::find(shells, program) != shells.end();
}

int parent_process_id() { return getppid(); }

int own_process_id() { return getpid(); }

std::vector<ProcessEntry> list_processes() {
  std::vector<ProcessEntry> processes = read_processes_at_once();
  std::set<pid_t> seen;
  for (const ProcessEntry& process : processes) seen.insert(process.id);
  // Later passes are short, and find the child of a process that forked and ended during an earlier one.
  for (int pass = 0; pass < 3; ++pass) {
    for (const pid_t id : listed_process_ids()) {
      if (!seen.insert(id).second) continue;
      if (const auto process = read_process(id)) processes.push_back(*process);
    }
  }
  return processes;
}

bool ask_to_stop(const ProcessEntry& process) {
  if (!signal_if_running(process, SIGTERM)) return false;
  // One that is suspended would not act on it.
  if (process.may_be_suspended) signal_if_running(process, SIGCONT);
  return true;
}

bool force_to_stop(const ProcessEntry& process) { return signal_if_running(process, SIGKILL); }

}  // namespace holdfast
