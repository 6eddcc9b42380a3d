#include "chaos/traced_work.h"

#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

constexpr std::size_t members_of_work = 5;
constexpr std::string_view guard_program = "lock-guard";

pid_t member_id(const std::string& line) { return std::stoi(split(line, ' ').at(1)); }

}  // namespace

SeenTime seen_now() {
  return std::chrono::floor<SeenTime>(std::chrono::system_clock::now().time_since_epoch());
}

Words TracedWork::command() const {
  Words words{source_dir() / "tests/chaos/work", files_.path(), "command",
              plan_.ignores_term ? "ignores" : "obeys", plan_.leaves_descendants ? "leaves" : "tidies"};
  if (plan_.counter_port != 0) words.push_back(std::to_string(plan_.counter_port));
  return words;
}

void TracedWork::finish() const {
  if (!files_.has("finish")) files_.write("finish");
}

bool TracedWork::is_in_full_swing() const {
  return files_.lines("members").size() == members_of_work && !files_.has("finish");
}

bool TracedWork::has_live_process() const {
  return std::ranges::any_of(files_.lines("members"), process_alive, member_id);
}

std::optional<ProcessEntry> TracedWork::command_process() const {
  for (const std::string& line : files_.lines("members")) {
    if (line.starts_with("command ")) return read_process(member_id(line));
  }
  return std::nullopt;
}

std::optional<ProcessEntry> TracedWork::guard() const {
  const auto child = command_process();
  const auto parent = child ? read_process(child->parent) : std::nullopt;
  return parent && parent->program == guard_program ? parent : std::nullopt;
}

std::optional<ProcessEntry> TracedWork::witness() const {
  const auto parent = guard();
  if (!parent) return std::nullopt;
  for (const ProcessEntry& process : list_descendants({parent->id})) {
    if (process.parent == parent->id && process.program == guard_program) return process;
  }
  return std::nullopt;
}

std::optional<SeenHold> TracedWork::hold(int caller) const {
  std::vector<SeenTime> signs;
  for (const std::string& line : files_.lines("life")) signs.emplace_back(std::stoll(line));
  if (signs.empty()) return std::nullopt;
  const auto grant = split(trim(files_.read("grant")), ' ');
  return SeenHold{.caller = caller,
                  .slot = std::stoul(grant.at(1)),
                  .fence = grant.at(2) == "none" ? std::nullopt : std::optional(std::stoll(grant[2])),
                  .granted = std::chrono::milliseconds(std::stoll(split(grant[0], '.').at(1))),
                  .first = std::ranges::min(signs),
                  .last = std::ranges::max(signs)};
}

bool kill_alone(const std::optional<ProcessEntry>& process) { return process && force_to_stop(*process); }

}  // namespace holdfast::testing
