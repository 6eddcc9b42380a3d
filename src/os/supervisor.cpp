#include "os/supervisor.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "base/limits.h"
#include "base/text.h"
#include "os/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

struct LiveProcess {
  std::string program;
  std::string parent;
  std::string start_time;
};

std::string read_process_file(const std::string& pid, std::string_view name) {
  const Descriptor file(open(fmt::format("/proc/{}/{}", pid, name).c_str(), O_RDONLY | O_CLOEXEC));
  return read_all(file.get(), limits::reply_bytes).value_or("");
}

std::optional<LiveProcess> find_live_process(const std::string& pid) {
  // "PID (PROGRAM) STATE PARENT ...", where the program's name may itself hold brackets and spaces.
  const std::string stat = read_process_file(pid, "stat");
  const auto name_end = stat.rfind(')');
  if (name_end == std::string::npos) return std::nullopt;
  const auto name_start = stat.find('(') + 1;
  const auto fields = split_list(stat.substr(name_end + 1), " ");
  constexpr std::size_t start_time_field = 19;
  if (fields.size() <= start_time_field || fields[0] == "Z" || fields[0] == "X") return std::nullopt;
  return LiveProcess{stat.substr(name_start, name_end - name_start), fields[1], fields[start_time_field]};
}

bool is_shell(const LiveProcess& process) {
  constexpr std::array<std::string_view, 5> shells{"sh", "bash", "dash", "ash", "zsh"};
  return std::ranges::find(shells, process.program) != shells.end();
}

bool was_started_with_our(const std::string& variable, const std::string& pid) {
  const auto value = environment(variable);
  if (!value) return false;
  const auto entries = split(read_process_file(pid, "environ"), std::string_view("\0", 1));
  return std::ranges::find(entries, variable + "=" + *value) != entries.end();
}

}  // namespace

SupervisorGone::SupervisorGone(const std::string& marker) {
  std::string pid = std::to_string(getppid());
  while (const auto process = find_live_process(pid)) {
    if (!is_shell(*process) && !was_started_with_our(marker, pid)) {
      pid_ = pid;
      start_time_ = process->start_time;
      return;
    }
    pid = process->parent;
  }
}

bool SupervisorGone::is_set() {
  if (pid_.empty()) return false;
  const auto process = find_live_process(pid_);
  return !process || process->start_time != start_time_;
}

}  // namespace holdfast
