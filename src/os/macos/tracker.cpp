#include "os/macos/tracker.h"

#include <unistd.h>

#include <algorithm>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// On a crowded machine the pauses grow, so that looking takes about a twentieth of a processor.
constexpr int pause_in_looks = 20;
constexpr Duration longest_pause = 500ms;

constexpr Duration killed_tree_poll = 5ms;

/// A process that may not be signalled can go on starting others for ever.
constexpr std::size_t most_rounds_of_suspending = 8;

}  // namespace

Tracker::Tracker(const Marks& marks) : marks_(marks), lineage_(*this, real_clock().now()) {}

std::vector<int> Tracker::ids() { return listed_process_ids(); }

std::optional<ProcessEntry> Tracker::read(int id) { return read_process(id); }

std::optional<std::int64_t> Tracker::earlier_parent(int id) { return start_time_of_earlier_parent(id); }

bool Tracker::is_marked(int id) { return marks_.are_on(id); }

Duration Tracker::look() {
  const Instant start = real_clock().now();
  lineage_.look(start);
  return std::clamp(pause_in_looks * (real_clock().now() - start), shortest_pause, longest_pause);
}

std::vector<ProcessEntry> Tracker::heads() const {
  std::vector<ProcessEntry> found;
  const pid_t self = getpid();
  for (const auto& [id, member] : lineage_.members()) {
    if (id != self && (member.parent == self || !lineage_.members().contains(member.parent)))
      found.push_back(member);
  }
  return found;
}

bool Tracker::has_unseen_member() const {
  const auto has_pipe = [this](const auto& member) { return marks_.pipe_is_open_in(member.first); };
  return std::ranges::none_of(lineage_.members(), has_pipe) && marks_.pipe_is_open();
}

// If a parent were killed just after it had forked, its child could have nothing left to be found by. So the
// whole tree is suspended first, until a look finds nobody new in it.
void Tracker::kill(const std::vector<ProcessEntry>& heads, const ProcessTest& is_spared) {
  std::set<int> roots;
  for (const ProcessEntry& head : heads) roots.insert(head.id);
  std::vector<ProcessEntry> doomed;
  std::set<int> suspended;
  const auto suspend = [&](const ProcessEntry& process) {
    if (is_spared(process) || !suspended.insert(process.id).second) return;
    ::kill(process.id, SIGSTOP);
    doomed.push_back(process);
  };
  std::ranges::for_each(heads, suspend);
  std::ranges::for_each(lineage_.members_under(roots), suspend);
  for (std::size_t round = 0, known = 0; round < most_rounds_of_suspending && known != doomed.size();
       ++round) {
    known = doomed.size();
    look();
    std::ranges::for_each(lineage_.members_under(roots), suspend);
  }
  // Children go first. When a parent dies, the kernel may resume the process group that it leaves behind.
  for (auto process = doomed.rbegin(); process != doomed.rend(); ++process) ::kill(process->id, SIGKILL);
}

std::vector<std::string> Tracker::kill_all() {
  Clock& clock = real_clock();
  for (Instant last_seen = clock.now();; clock.sleep_until(clock.now() + killed_tree_poll, {})) {
    look();
    const std::vector<ProcessEntry> left = heads();
    kill(left, [](const ProcessEntry&) { return false; });
    if (std::ranges::any_of(left, &ProcessEntry::stoppable)) {
      last_seen = clock.now();
    } else if (!left.empty() || !has_unseen_member()) {
      std::vector<std::string> out_of_reach;
      for (const ProcessEntry& process : left) out_of_reach.push_back(describe(process));
      return out_of_reach;
    } else if (clock.now() >= last_seen + unseen_member_timeout) {
      return {unseen_process};
    }
  }
}

}  // namespace holdfast
