#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/time.h"
#include "os/process_table.h"

namespace holdfast {

/// What a `Lineage` asks of the system.
class ProcessSource {
public:
  virtual ~ProcessSource() = default;

  virtual std::vector<int> ids() = 0;
  virtual std::optional<ProcessEntry> read(int id) = 0;
  /// As `start_time_of_earlier_parent`.
  virtual std::optional<std::int64_t> earlier_parent(int id) = 0;
  /// As `Marks::are_on`.
  virtual bool is_marked(int id) = 0;
};

/// Works out, from repeated looks at the process table, which processes descend from some first members.
///
/// A process is a member if its parent is or was one, if a member founded its process group or its session,
/// or if it is marked. It then stays one for life. The group and the session that the first members started
/// in prove nothing, since the caller's other processes share those.
///
/// So one escapes only if it has no mark, and it lost its parent before any look had seen it.
class Lineage {
public:
  /// No process that exists by now will be taken for a descendant, unless it is marked.
  Lineage(ProcessSource& source, Instant now);

  void add(int id);

  /// It reads only the members and the processes that are new, so a crowded machine costs little more.
  void look(Instant now);

  /// Those that were running at the latest look, by id.
  [[nodiscard]] const std::map<int, ProcessEntry>& members() const { return members_; }

  /// The members under `ancestors`, with parents before their children.
  [[nodiscard]] std::vector<ProcessEntry> members_under(std::set<int> ancestors) const;

private:
  void admit(const ProcessEntry& process);
  void read_members_again();
  /// Judges the processes that are neither known nor in `judged`. False if there were none.
  bool judge_newcomers(std::set<int>& judged);
  void judge(const ProcessEntry& process);
  [[nodiscard]] bool is_related(const ProcessEntry& process) const;
  void forget_the_departed();

  ProcessSource& source_;
  Instant looked_at_;
  std::map<int, ProcessEntry> members_;
  /// The ids of members, and of past ones whose groups or sessions live on.
  std::set<int> founders_;
  /// The start times of members, and of those that have ended since the look before.
  std::set<std::int64_t> start_times_;
  /// These are not read again.
  std::set<int> strangers_;
  /// The orphans that have shown no sign of being members so far, and when each was first seen.
  std::map<int, Instant> doubted_;
};

}  // namespace holdfast
