#pragma once

#include <string>
#include <vector>

#include "os/macos/lineage.h"
#include "os/macos/marks.h"
#include "os/posix/family.h"

namespace holdfast {

/// Follows a command's processes in the system's table, and kills them. It belongs to one thread at a time.
class Tracker final : private ProcessSource {
public:
  /// The time between looks, unless those are slow.
  static constexpr Duration shortest_pause = 50ms;

  /// Make it before the first process that it is to follow. `marks` must outlive it.
  explicit Tracker(const Marks& marks);

  void add(pid_t id) { lineage_.add(id); }

  /// Returns the pause that should come before the next look.
  Duration look();

  /// These are as for `Family`, and go by the latest look. This process is never among the heads.
  [[nodiscard]] std::vector<ProcessEntry> heads() const;
  [[nodiscard]] bool has_unseen_member() const;
  void kill(const std::vector<ProcessEntry>& heads, const ProcessTest& is_spared);

  /// Returns once all are gone that can be killed, and gives the rest.
  std::vector<std::string> kill_all();

private:
  std::vector<int> ids() override;
  std::optional<ProcessEntry> read(int id) override;
  std::optional<std::int64_t> earlier_parent(int id) override;
  bool is_marked(int id) override;

  const Marks& marks_;
  Lineage lineage_;
};

}  // namespace holdfast
