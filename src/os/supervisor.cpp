#include "os/supervisor.h"

#include <unistd.h>

#include <array>

namespace holdfast {
namespace {

bool is_shell(const ProcessEntry& process) {
  constexpr std::array<std::string_view, 5> shells{"sh", "bash", "dash", "ash", "zsh"};
  return std::ranges::find(shells, process.program) != shells.end();
}

}  // namespace

SupervisorGone::SupervisorGone(const std::string& marker) : supervisor_(read_process(getppid())) {
  while (supervisor_ && (is_shell(*supervisor_) || was_started_with_our(marker, supervisor_->id))) {
    supervisor_ = read_process(supervisor_->parent);
  }
}

bool SupervisorGone::is_set() {
  if (!supervisor_) return false;
  const auto process = read_process(supervisor_->id);
  return !process || process->ended || process->start_time != supervisor_->start_time;
}

}  // namespace holdfast
