#include "os/macos/lineage.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "os/posix/descendants.h"

namespace holdfast {
namespace {

/// It adopts every orphan.
constexpr int launchd = 1;

/// Ids come round again only after about 100,000 new processes, which takes much longer than this.
constexpr Duration shortest_time_to_reuse_an_id = 3s;

/// A process shows no environment while it changes its program, so an orphan is examined for this long.
constexpr Duration time_in_doubt = 1s;

/// A newcomer may fork and end before it is read, so the table is listed again. A busy machine always has
/// more newcomers.
constexpr int most_passes = 4;

}  // namespace

Lineage::Lineage(ProcessSource& source, Instant now) : source_(source), looked_at_(now) {
  for (const int id : source_.ids()) strangers_.insert(id);
}

void Lineage::add(int id) {
  if (const auto process = source_.read(id)) admit(*process);
}

void Lineage::admit(const ProcessEntry& process) {
  founders_.insert(process.id);
  start_times_.insert(process.start_time);
  doubted_.erase(process.id);
  if (process.ended) {
    strangers_.insert(process.id);
  } else {
    strangers_.erase(process.id);
    members_.emplace(process.id, process);
  }
}

// The members are read before the table is listed. So each is either found running, or ended early enough for
// all of its children to be in the list.
void Lineage::look(Instant now) {
  const bool ids_may_be_reused = now - std::exchange(looked_at_, now) >= shortest_time_to_reuse_an_id;
  read_members_again();
  if (ids_may_be_reused) {
    strangers_.clear();
    doubted_.clear();
    // Unlike an id, a start time is never reused.
    const auto start_times = start_times_;
    forget_the_departed();
    start_times_ = start_times;
  }
  std::set<int> judged;
  for (int pass = 0; pass < most_passes && judge_newcomers(judged);) ++pass;
  forget_the_departed();
}

void Lineage::read_members_again() {
  for (const auto& [id, before] : std::exchange(members_, {})) {
    const auto process = source_.read(id);
    if (process && process->start_time != before.start_time) {
      founders_.erase(id);
    } else if (process && !process->ended) {
      members_.emplace(id, *process);
    }
  }
}

bool Lineage::judge_newcomers(std::set<int>& judged) {
  std::vector<int> ids = source_.ids();
  std::ranges::sort(ids);
  std::erase_if(strangers_, [&](int id) { return !std::ranges::binary_search(ids, id); });
  std::erase_if(doubted_, [&](const auto& entry) { return !std::ranges::binary_search(ids, entry.first); });
  std::erase_if(ids, [&](int id) {
    return strangers_.contains(id) || members_.contains(id) || !judged.insert(id).second;
  });

  std::vector<ProcessEntry> newcomers;
  for (const int id : ids) {
    if (auto process = source_.read(id)) newcomers.push_back(std::move(*process));
  }
  // Parents come before their children.
  std::ranges::sort(newcomers, {},
                    [](const ProcessEntry& process) { return std::tuple(process.start_time, process.id); });
  for (const ProcessEntry& process : newcomers) judge(process);
  return !ids.empty();
}

void Lineage::judge(const ProcessEntry& process) {
  if (is_related(process) || source_.is_marked(process.id)) return admit(process);
  const bool has_strange_parent = process.parent != launchd && strangers_.contains(process.parent);
  const Instant first_seen = doubted_.try_emplace(process.id, looked_at_).first->second;
  if (process.ended || has_strange_parent || looked_at_ - first_seen >= time_in_doubt) {
    doubted_.erase(process.id);
    strangers_.insert(process.id);
  }
}

bool Lineage::is_related(const ProcessEntry& process) const {
  if (founders_.contains(process.parent) || founders_.contains(process.group) ||
      founders_.contains(process.session))
    return true;
  const auto earlier_parent = source_.earlier_parent(process.id);
  return earlier_parent && start_times_.contains(*earlier_parent);
}

// The kernel gives a founder's id to nobody else while its group or its session has a process.
void Lineage::forget_the_departed() {
  std::set<int> in_use;
  start_times_.clear();
  for (const auto& [id, member] : members_) {
    in_use.insert({id, member.group, member.session});
    start_times_.insert(member.start_time);
  }
  std::erase_if(founders_, [&](int id) { return !in_use.contains(id); });
}

std::vector<ProcessEntry> Lineage::members_under(std::set<int> ancestors) const {
  std::vector<ProcessEntry> processes;
  for (const auto& [id, member] : members_) processes.push_back(member);
  return descendants_among(processes, std::move(ancestors));
}

}  // namespace holdfast
