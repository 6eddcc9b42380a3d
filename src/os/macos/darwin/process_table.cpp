#include "os/process_table.h"

#include <libproc.h>
#include <sys/proc.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>

#include "os/macos/darwin/start_times.h"
#include "os/macos/start_block.h"
#include "os/posix/descendants.h"
#include "os/posix/kernel.h"
#include "os/self.h"

namespace holdfast {
namespace {

/// Unlike most of libproc, this also answers for the processes of other users. Id 0 is the kernel.
std::optional<kinfo_proc> kernel_entry_of(pid_t id) {
  std::array name{CTL_KERN, KERN_PROC, KERN_PROC_PID, id};
  kinfo_proc entry{};
  std::size_t size = sizeof entry;
  if (id <= 0 || sysctl(name.data(), name.size(), &entry, &size, nullptr, 0) != 0 || size != sizeof entry)
    return std::nullopt;
  return entry;
}

StartBlock start_block_of(pid_t id) {
  // With too little room the kernel gives the end of the block, and no error.
  static const auto room = static_cast<std::size_t>(sysconf(_SC_ARG_MAX));
  const auto bytes = std::make_unique_for_overwrite<char[]>(room);
  std::array name{CTL_KERN, KERN_PROCARGS2, id};
  std::size_t size = room;
  if (sysctl(name.data(), name.size(), bytes.get(), &size, nullptr, 0) != 0) return {};
  return parse_start_block({bytes.get(), size});
}

/// The kernel's name for a process is that of its file, so a helper's own is only in its arguments. Those are
/// slow to read, and are read only for what may be a Holdfast.
std::string program_of(const extern_proc& process) {
  static const std::string own_file = kernel_entry_of(getpid()).value_or(kinfo_proc{}).kp_proc.p_comm;
  std::string file = process.p_comm;
  if (file != own_file && !file.starts_with(keeper_name)) return file;
  const auto arguments = process_arguments(process.p_pid);
  return arguments.size() > 1 && arguments[1] == helper_mark ? arguments[0] : file;
}

std::optional<ProcessEntry> as_process_entry(const kinfo_proc& entry) {
  const auto start_time = start_time_of(entry);
  if (!start_time) return std::nullopt;
  const extern_proc& process = entry.kp_proc;
  const pid_t id = process.p_pid;
  const sigset_t handled = process.p_sigignore | process.p_sigcatch;
  const pid_t session = getsid(id);
  const bool ended = process.p_stat == SZOMB || (session < 0 && errno == ESRCH);
  return ProcessEntry{.id = id,
                      .parent = entry.kp_eproc.e_ppid,
                      .group = entry.kp_eproc.e_pgid,
                      .session = session,
                      .stoppable = !ended && (kill(id, 0) == 0 || errno != EPERM),
                      .ended = ended,
                      .may_be_suspended = process.p_stat == SSTOP,
                      .handles_stop = sigismember(&handled, SIGTERM) == 1,
                      .program = program_of(process),
                      .start_time = *start_time};
}

/// It allows for processes that start before the list is made.
std::size_t room_for_processes() { return 2 * std::max(proc_listallpids(nullptr, 0), 0); }

}  // namespace

std::vector<int> listed_process_ids() {
  std::vector<int> ids(room_for_processes());
  ids.resize(std::max(proc_listallpids(ids.data(), static_cast<int>(ids.size() * sizeof(int))), 0));
  std::erase(ids, 0);
  return ids;
}

std::optional<ProcessEntry> read_process(pid_t id) {
  const auto entry = kernel_entry_of(id);
  return entry ? as_process_entry(*entry) : std::nullopt;
}

// The kernel walks its whole list to find even one process.
std::vector<ProcessEntry> read_processes_at_once() {
  std::vector<kinfo_proc> entries(room_for_processes());
  std::array name{CTL_KERN, KERN_PROC, KERN_PROC_ALL};
  std::size_t size = entries.size() * sizeof(kinfo_proc);
  if (sysctl(name.data(), name.size(), entries.data(), &size, nullptr, 0) != 0) return {};
  entries.resize(std::min(entries.size(), size / sizeof(kinfo_proc)));
  std::vector<ProcessEntry> processes;
  for (const kinfo_proc& entry : entries) {
    if (entry.kp_proc.p_pid == 0) continue;
    if (auto process = as_process_entry(entry)) processes.push_back(std::move(*process));
  }
  return processes;
}

std::vector<std::string> process_arguments(pid_t id) {
  std::vector<std::string> arguments = start_block_of(id).arguments;
  std::erase(arguments, "");
  return arguments;
}

std::vector<std::string> starting_environment(pid_t id) { return start_block_of(id).environment; }

std::vector<ProcessEntry> list_descendants(std::set<int> ancestors) {
  return descendants_among(list_processes(), std::move(ancestors));
}

bool ignores_signal(pid_t id, int signal) {
  const auto entry = kernel_entry_of(id);
  return entry && sigismember(&entry->kp_proc.p_sigignore, signal) == 1;
}

bool reads_null_device(pid_t id) {
  vnode_fdinfowithpath input{};
  return proc_pidfdinfo(id, STDIN_FILENO, PROC_PIDFDVNODEPATHINFO, &input, sizeof input) == sizeof input &&
         std::string_view(input.pvip.vip_path) == "/dev/null";
}

std::optional<std::uint64_t> pipe_at(pid_t id, int descriptor) {
  pipe_fdinfo pipe{};
  if (proc_pidfdinfo(id, descriptor, PROC_PIDFDPIPEINFO, &pipe, sizeof pipe) != sizeof pipe)
    return std::nullopt;
  // A handle of 0 would be the same for every pipe.
  return pipe.pipeinfo.pipe_handle != 0 ? std::optional(pipe.pipeinfo.pipe_handle) : std::nullopt;
}

}  // namespace holdfast
