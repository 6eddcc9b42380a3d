#include "os/linux/kernel/proc_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/limits.h"
#include "base/text.h"
#include "os/posix/kernel.h"

namespace holdfast {
namespace {

std::string read_proc_path(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  return read_all(file.get(), limits::reply_bytes).value_or("");
}

/// The NSpid line has this process's id in each namespace from that of /proc down to its own.
bool proc_is_ours() {
  static const bool is_ours = [] {
    const std::string status = read_proc_path("/proc/self/status");
    const char* label = status.find("\nNSpid:") != status.npos ? "NSpid" : "Pid";
    return status.find(fmt::format("\n{}:\t{}\n", label, getpid())) != status.npos;
  }();
  return is_ours;
}

std::vector<int> numbers_in_folder(const std::string& path) {
  std::vector<int> ids;
  DIR* folder = proc_is_ours() ? opendir(path.c_str()) : nullptr;
  if (folder == nullptr) return ids;
  while (const dirent* entry = readdir(folder)) {
    if (const auto id = parse_integer(entry->d_name)) ids.push_back(static_cast<int>(*id));
  }
  closedir(folder);
  return ids;
}

}  // namespace

std::vector<int> listed_process_ids() { return numbers_in_folder("/proc"); }

bool has_lists_of_children() {
  static const bool has_them = proc_is_ours() && access("/proc/thread-self/children", R_OK) == 0;
  return has_them;
}

std::vector<int> listed_child_ids(int parent) {
  std::vector<int> ids;
  for (const int thread : numbers_in_folder(fmt::format("/proc/{}/task", parent))) {
    const std::string list = read_process_file(parent, fmt::format("task/{}/children", thread));
    for (const std::string& number : split_list(list, " ")) {
      if (const auto id = parse_integer(number)) ids.push_back(static_cast<int>(*id));
    }
  }
  return ids;
}

std::string read_process_file(int id, std::string_view name) {
  return proc_is_ours() ? read_proc_path(fmt::format("/proc/{}/{}", id, name)) : "";
}

std::string target_of_descriptor(int id, int descriptor) {
  if (!proc_is_ours()) return "";
  std::error_code unreadable;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/fd/{}", id, descriptor), unreadable);
}

std::optional<ProcessStat> read_stat(int id) {
  // The fields are as in proc(5), counted from after the name, which may hold any character.
  enum Field {
    state = 0,
    parent = 1,
    group = 2,
    session = 3,
    threads = 17,
    start = 19,
    ignored = 30,
    caught = 31
  };
  const std::string line = read_process_file(id, "stat");
  const auto fields = split_list(line.substr(line.rfind(')') + 1), " ");
  if (fields.size() <= caught) return std::nullopt;
  const auto number = [&](Field field) { return parse_integer(fields[field]).value_or(0); };
  const auto name = line.find('(') + 1;
  // A process also shows as a zombie when only its first thread has ended.
  return ProcessStat{.program = line.substr(name, line.rfind(')') - name),
                     .ended = fields[state] == "Z" && number(threads) <= 1,
                     .suspended = fields[state] == "T",
                     .parent = static_cast<int>(number(parent)),
                     .group = static_cast<int>(number(group)),
                     .session = static_cast<int>(number(session)),
                     .start_time = number(start),
                     .ignored_signals = static_cast<std::uint64_t>(number(ignored)),
                     .caught_signals = static_cast<std::uint64_t>(number(caught))};
}

}  // namespace holdfast
