// The guard is a subreaper: a descendant whose parent has ended becomes its child. So is Holdfast, which gets
// the guard's children if the guard dies.
#include "os/posix/family.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <set>

#include "os/linux/children.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration killed_tree_poll = 5ms;

void adopt_orphans(bool adopt) { prctl(PR_SET_CHILD_SUBREAPER, adopt ? 1 : 0); }

void kill_trees(const std::vector<ProcessEntry>& roots, const ProcessTest& is_spared) {
  std::set<pid_t> ids;
  for (const ProcessEntry& root : roots) ids.insert(root.id);
  // Any that this misses become this process's children as their parents die, for the caller's next round.
  const std::vector<ProcessEntry> descendants = list_descendants(ids);
  for (const ProcessEntry& root : roots) kill(root.id, SIGKILL);
  for (const ProcessEntry& process : descendants) {
    if (!is_spared(process)) force_to_stop(process);
  }
}

class AdoptedFamily final : public Family {
public:
  AdoptedFamily() { adopt_orphans(true); }

  void note_command(pid_t /*id*/) override {}
  Instant keep_track() override { return never; }
  std::vector<ProcessEntry> heads() override { return list_children(); }
  bool has_unseen_member() override { return false; }

  void kill(const std::vector<ProcessEntry>& heads, const ProcessTest& is_spared) override {
    kill_trees(heads, is_spared);
  }

  [[nodiscard]] std::vector<int> descriptors() const override { return {}; }
  void outlive_guard() override {}
};

class AdoptingUnderstudy final : public Understudy {
public:
  AdoptingUnderstudy() {
    // A shell that became Holdfast by `exec` may have left it children, which are none of its business.
    for (const ProcessEntry& child : list_children()) earlier_children_.insert(child.id);
    adopt_orphans(true);
  }
  AdoptingUnderstudy(const AdoptingUnderstudy&) = delete;
  AdoptingUnderstudy& operator=(const AdoptingUnderstudy&) = delete;
  ~AdoptingUnderstudy() override { adopt_orphans(false); }

  void prepare(GuardPlan& /*plan*/, std::vector<WaitHandle>& /*kept_open*/) override {}
  void note_guard(pid_t /*id*/) override {}

  std::vector<std::string> kill_orphans() override {
    for (;;) {
      std::vector<ProcessEntry> orphans = list_children();
      std::erase_if(orphans, [&](const ProcessEntry& child) { return earlier_children_.contains(child.id); });
      kill_trees(orphans, [](const ProcessEntry&) { return false; });
      std::vector<std::string> out_of_reach;
      for (const ProcessEntry& orphan : orphans) {
        if (orphan.ended) waitpid(orphan.id, nullptr, WNOHANG);
        if (!orphan.ended && !orphan.stoppable) out_of_reach.push_back(describe(orphan));
      }
      if (out_of_reach.size() == orphans.size()) return out_of_reach;
      real_clock().sleep_until(real_clock().now() + killed_tree_poll, {});
    }
  }

private:
  std::set<pid_t> earlier_children_;
};

}  // namespace

std::unique_ptr<Family> Family::found(const GuardPlan& /*plan*/) { return std::make_unique<AdoptedFamily>(); }

void die_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

std::unique_ptr<Understudy> Understudy::create() { return std::make_unique<AdoptingUnderstudy>(); }

}  // namespace holdfast
