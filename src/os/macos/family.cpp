// macOS gives every orphan to launchd, and tells nobody. So the guard keeps track of the command's processes
// by looking at the process table, and Holdfast does the same in case the guard is killed.
#include "os/posix/family.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/macos/repeating_task.h"
#include "os/macos/tracker.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// A Holdfast that is neither dead nor frozen has killed the work by then, and the witness with it.
constexpr Duration head_start_of_holdfast = 200ms;

class TrackedFamily final : public Family {
public:
  explicit TrackedFamily(const GuardPlan& plan) : marks_(plan) { tracker_.add(getpid()); }

  void note_command(pid_t id) override {
    marks_.hand_over();
    command_ = id;
    tracker_.add(id);
    next_look_ = real_clock().now() + Tracker::shortest_pause;
  }

  Instant keep_track() override {
    if (real_clock().now() >= next_look_) look();
    return next_look_;
  }

  std::vector<ProcessEntry> heads() override {
    look();
    std::vector<ProcessEntry> found = tracker_.heads();
    // The command itself can be stopped even if a sandbox hides the process table.
    if (std::ranges::count(found, command_, &ProcessEntry::id) == 0 && command_is_running()) {
      found.push_back({.id = command_,
                       .parent = getpid(),
                       .group = getpgid(command_),
                       .session = getsid(command_),
                       .stoppable = ::kill(command_, 0) == 0});
    }
    return found;
  }

  bool has_unseen_member() override { return tracker_.has_unseen_member(); }

  void kill(const std::vector<ProcessEntry>& heads, const ProcessTest& is_spared) override {
    tracker_.kill(heads, is_spared);
  }

  [[nodiscard]] std::vector<int> descriptors() const override { return {marks_.read_end()}; }

  void outlive_guard() override {
    real_clock().sleep_until(real_clock().now() + head_start_of_holdfast, {});
    tracker_.kill_all();
  }

private:
  void look() {
    const Duration pause = tracker_.look();
    next_look_ = real_clock().now() + pause;
  }

  [[nodiscard]] bool command_is_running() const {
    siginfo_t exit{};
    return waitid(P_PID, command_, &exit, WEXITED | WNOHANG | WNOWAIT) == 0 && exit.si_pid == 0;
  }

  Marks marks_;
  Tracker tracker_{marks_};
  pid_t command_ = 0;
  Instant next_look_ = never;
};

class TrackingUnderstudy final : public Understudy {
public:
  void prepare(GuardPlan& plan, std::vector<WaitHandle>& kept_open) override {
    marks_.add_to(plan, kept_open);
  }

  void note_guard(pid_t id) override {
    marks_.hand_over();
    tracker_.add(id);
    try {
      looking_.emplace(Tracker::shortest_pause, [this] { return tracker_.look(); });
    } catch (const Error&) {
      // At the limit on threads the command has started all the same, and its marks have to do.
    }
  }

  std::vector<std::string> kill_orphans() override {
    looking_.reset();
    return tracker_.kill_all();
  }

private:
  Marks marks_;
  Tracker tracker_{marks_};
  std::optional<RepeatingTask> looking_;
};

}  // namespace

std::unique_ptr<Family> Family::found(const GuardPlan& plan) { return std::make_unique<TrackedFamily>(plan); }

// The witness does this, in `outlive_guard`.
void die_with_parent() {}

std::unique_ptr<Understudy> Understudy::create() { return std::make_unique<TrackingUnderstudy>(); }

}  // namespace holdfast
