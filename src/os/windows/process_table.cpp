#include "os/process_table.h"

#include <algorithm>
#include <array>

#include "base/limits.h"
#include "base/quoted_words.h"
#include "base/text.h"
#include "os/paths.h"
#include "os/self.h"
#include "os/windows/console.h"
#include "os/windows/console_events.h"

// These need the types of <windows.h>.
#include <psapi.h>
#include <winternl.h>

namespace holdfast {
namespace {

/// The parent that an orphan is given, as on Unix. No process has this id.
constexpr int no_parent = 1;

Handle open_process(int id, DWORD rights = 0) {
  return Handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE | rights, FALSE, id));
}

std::int64_t as_start_time(const FILETIME& time) {
  return static_cast<std::int64_t>(std::uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime);
}

std::int64_t start_time_of(const Handle& process) {
  FILETIME start{};
  FILETIME unused{};
  GetProcessTimes(process.get(), &start, &unused, &unused, &unused);
  return as_start_time(start);
}

PROCESS_BASIC_INFORMATION basics_of(const Handle& process) {
  PROCESS_BASIC_INFORMATION basics{};
  NtQueryInformationProcess(process.get(), ProcessBasicInformation, &basics, sizeof basics, nullptr);
  return basics;
}

/// A process keeps the id of a parent that has ended, and a later process may have been given that id.
int living_parent_of(const Handle& process) {
  const auto id = static_cast<int>(basics_of(process).InheritedFromUniqueProcessId);
  const Handle parent = open_process(id);
  return parent && !is_signalled(parent) && start_time_of(parent) <= start_time_of(process) ? id : no_parent;
}

std::string program_of(const Handle& process) {
  std::array<wchar_t, 1024> path{};
  DWORD size = path.size();
  return QueryFullProcessImageNameW(process.get(), 0, path.data(), &size) != 0
             ? program_at(narrow(path.data()))
             : "";
}

/// A process's command line and environment are only in its own memory. These are their places in the 64-bit
/// RTL_USER_PROCESS_PARAMETERS, which a 32-bit process has too.
struct ProcessParameters {
  std::array<char, 0x70> before_line;
  UNICODE_STRING command_line;
  const void* environment;
  std::array<char, 0x3F0 - 0x88> before_size;
  std::size_t environment_bytes;
};

class ProcessMemory {
public:
  explicit ProcessMemory(int id) : process_(open_process(id, PROCESS_VM_READ)) {
    PEB block{};
    if (read(basics_of(process_).PebBaseAddress, &block, sizeof block))
      read(block.ProcessParameters, &parameters_, sizeof parameters_);
  }

  [[nodiscard]] std::string command_line() const {
    return text_at(parameters_.command_line.Buffer, parameters_.command_line.Length);
  }

  [[nodiscard]] std::string environment() const {
    const std::string block = text_at(parameters_.environment, parameters_.environment_bytes);
    return block.substr(0, block.find(std::string_view("\0\0", 2)));
  }

private:
  bool read(const void* from, void* to, std::size_t bytes) const {
    return process_ && ReadProcessMemory(process_.get(), from, to, bytes, nullptr) != 0;
  }

  [[nodiscard]] std::string text_at(const void* from, std::size_t bytes) const {
    std::wstring text(std::min<std::size_t>(bytes, limits::reply_bytes) / sizeof(wchar_t), L'\0');
    return read(from, text.data(), text.size() * sizeof(wchar_t)) ? narrow(text) : "";
  }

  Handle process_;
  ProcessParameters parameters_{};
};

/// Null if that very process has ended.
Handle open_if_running(const ProcessEntry& process, DWORD rights) {
  Handle opened = open_process(process.id, rights);
  if (!opened || is_signalled(opened) || start_time_of(opened) != process.start_time) return {};
  return opened;
}

bool end_process(const ProcessEntry& process, Interrupt cause) {
  const Handle opened = open_if_running(process, PROCESS_TERMINATE);
  return opened && TerminateProcess(opened.get(), exit_code_of(cause)) != 0;
}

}  // namespace

std::optional<ProcessEntry> read_process(int id) {
  const Handle process = open_process(id);
  // Windows ignores the two lowest bits of an id.
  if (!process || GetProcessId(process.get()) != static_cast<DWORD>(id)) return std::nullopt;
  const bool ended = is_signalled(process);
  ProcessEntry entry{.id = id,
                     .parent = living_parent_of(process),
                     .stoppable = !ended && open_process(id, PROCESS_TERMINATE),
                     .ended = ended,
                     .may_be_suspended = false,
                     .handles_stop = false,
                     .program = program_of(process),
                     .start_time = start_time_of(process)};
  // A process is named after its file, so a guard is known only by its first argument.
  static const std::string own_program = program_of(open_process(own_process_id()));
  if (entry.program == keeper_name || entry.program == own_program) {
    if (const auto arguments = process_arguments(id); arguments.size() > 1 && arguments[1] == helper_mark)
      entry.program = arguments.front();
  }
  return entry;
}

bool is_shell(const ProcessEntry& process) {
  constexpr std::array<std::string_view, 5> shells{"cmd", "pwsh", "powershell", "bash", "sh"};
  return std::ranges::count(shells, to_lower(process.program)) > 0;
}

int own_process_id() { return static_cast<int>(GetCurrentProcessId()); }

int parent_process_id() { return living_parent_of(open_process(own_process_id())); }

std::int64_t start_time_now() {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  return as_start_time(now);
}

std::vector<std::string> process_arguments(int id) { return shell_words(ProcessMemory(id).command_line()); }

// This is the environment as it is now, since Windows keeps no other.
std::vector<std::string> starting_environment(int id) {
  return split(ProcessMemory(id).environment(), std::string_view("\0", 1));
}

std::vector<ProcessEntry> list_processes() {
  std::vector<DWORD> ids(512);
  DWORD bytes = 0;
  while (EnumProcesses(ids.data(), static_cast<DWORD>(ids.size() * sizeof(DWORD)), &bytes) != 0 &&
         bytes == ids.size() * sizeof(DWORD))
    ids.resize(2 * ids.size());
  ids.resize(bytes / sizeof(DWORD));
  std::vector<ProcessEntry> processes;
  for (const DWORD id : ids) {
    if (auto process = read_process(static_cast<int>(id))) processes.push_back(std::move(*process));
  }
  return processes;
}

// The runner leaves its console when it first cancels a step, so that cannot be looked up later.
void watch_for_orphans_of(int ancestor) { join_console_of(ancestor); }

bool is_watched_orphan(const ProcessEntry& process) {
  return process.parent == no_parent && processes_on_console().contains(process.id);
}

bool can_be_asked_to_stop(const ProcessEntry& process) { return listens_for_interrupts(process.id); }

// Ctrl-C would reach the runner as well, since its steps share its console.
bool ask_to_stop(const ProcessEntry& process) {
  if (!open_if_running(process, 0)) return false;
  return send_interrupt(process.id, request_to_stop) || end_process(process, request_to_stop);
}

bool force_to_stop(const ProcessEntry& process) { return end_process(process, killing); }

}  // namespace holdfast
