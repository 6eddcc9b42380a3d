#include "os/process_table.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <set>

#include "base/text.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

std::vector<int> numbered_entries(const char* path) {
  std::vector<int> numbers;
  DIR* folder = opendir(path);
  if (folder == nullptr) return numbers;
  while (const dirent* entry = readdir(folder)) {
    if (const auto number = parse_integer(entry->d_name)) numbers.push_back(static_cast<int>(*number));
  }
  closedir(folder);
  return numbers;
}

std::string read_process_file(pid_t id, std::string_view name) {
  const Descriptor file(open(fmt::format("/proc/{}/{}", id, name).c_str(), O_RDONLY | O_CLOEXEC));
  return read_all(file.get(), std::size_t{8} << 20).value_or("");
}

bool signal_if_running(const ProcessEntry& process, int signal) {
  const auto now = read_process(process.id);
  return now && !now->ended && now->start_time == process.start_time && kill(process.id, signal) == 0;
}

}  // namespace

std::optional<ProcessEntry> read_process(pid_t id) {
  // As in proc(5), counted from after the name, which may hold any character.
  enum Field {
    state = 0,
    parent = 1,
    group = 2,
    session = 3,
    threads = 17,
    start_time = 19,
    ignored = 30,
    caught = 31
  };
  const std::string line = read_process_file(id, "stat");
  const auto fields = split_list(line.substr(line.rfind(')') + 1), " ");
  if (fields.size() <= caught) return std::nullopt;
  const auto number = [&](Field field) { return static_cast<int>(parse_integer(fields[field]).value_or(0)); };
  // A process also shows as a zombie when only its first thread has ended.
  const bool ended = fields[state] == "Z" && number(threads) <= 1;
  const auto name = line.find('(') + 1;
  return ProcessEntry{.id = id,
                      .parent = number(parent),
                      .group = number(group),
                      .session = number(session),
                      .stoppable = !ended && (kill(id, 0) == 0 || errno != EPERM),
                      .ended = ended,
                      .handles_stop = ((number(ignored) | number(caught)) & (1 << (SIGTERM - 1))) != 0,
                      .program = line.substr(name, line.rfind(')') - name),
                      .start_time = parse_integer(fields[start_time]).value_or(0)};
}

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

std::string entry_starting_with(std::string_view prefix, const std::vector<std::string>& environment) {
  const auto entry =
      std::ranges::find_if(environment, [&](const auto& text) { return text.starts_with(prefix); });
  return entry == environment.end() ? "" : *entry;
}

bool was_started_with_our(const std::string& variable, pid_t id) {
  const auto value = environment(variable);
  return value && std::ranges::count(starting_environment(id), variable + "=" + *value) > 0;
}

std::vector<ProcessEntry> list_processes() {
  std::vector<ProcessEntry> processes;
  std::set<pid_t> seen;
  // Later passes are short, and find the child of a process that forked and ended during an earlier one.
  for (int pass = 0; pass < 3; ++pass) {
    for (const pid_t id : numbered_entries("/proc")) {
      if (!seen.insert(id).second) continue;
      if (const auto process = read_process(id)) processes.push_back(*process);
    }
  }
  return processes;
}

std::vector<ProcessEntry> list_descendants(pid_t ancestor) {
  const auto processes = list_processes();
  std::vector<ProcessEntry> descendants;
  std::set<pid_t> family{ancestor};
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
  signal_if_running(process, SIGCONT);
  return true;
}

bool force_to_stop(const ProcessEntry& process) { return signal_if_running(process, SIGKILL); }

std::vector<int> list_descriptors() {
  auto descriptors = numbered_entries("/proc/self/fd");
  // The listing includes the descriptor that it was read through.
  std::erase_if(descriptors, [](int descriptor) { return fcntl(descriptor, F_GETFD) < 0; });
  return descriptors;
}

}  // namespace holdfast
