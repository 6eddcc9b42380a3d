#include "bench/crowd.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "support/text.h"

namespace holdfast::testing {

void Crowd::signal(int number) {
  for (Process& member : members_) member.signal(number);
}

void Crowd::wait(std::chrono::milliseconds bound) {
  for (Process& member : members_) member.wait(bound);
}

int Crowd::count(const std::function<bool(Process&)>& applies) {
  return static_cast<int>(std::ranges::count_if(members_, applies));
}

int Crowd::running() { return count(&Process::running); }

int Crowd::exited(int exit_code) {
  return count([&](Process& member) { return !member.running() && member.wait().exit_code == exit_code; });
}

int Crowd::logged(std::string_view text) {
  return count([&](const Process& member) { return contains(member.err(), text); });
}

std::string Crowd::first_failure() {
  for (Process& member : members_) {
    if (member.running() || member.wait().exit_code == 0) continue;
    const Finished ended = member.wait();
    const auto last_message = ended.err.rfind("holdfast: ");
    return fmt::format("Exit {}. {}", ended.exit_code,
                       trim(ended.err.substr(last_message == std::string::npos ? 0 : last_message)));
  }
  return {};
}

bool watch_until(const std::function<bool()>& happened, std::chrono::milliseconds bound) {
  const auto end = std::chrono::steady_clock::now() + bound;
  while (!happened()) {
    if (std::chrono::steady_clock::now() >= end) return false;
    std::this_thread::sleep_for(500ms);
  }
  return true;
}

}  // namespace holdfast::testing
