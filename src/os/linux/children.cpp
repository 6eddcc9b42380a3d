#include "os/linux/children.h"

#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/linux/kernel/proc_files.h"
#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The kernel allows no higher `pid_max`.
constexpr pid_t highest_process_id = 4 << 20;
constexpr int without_reaping = WEXITED | WNOHANG | WNOWAIT;

void add_if_child(std::vector<ProcessEntry>& children, pid_t id) {
  siginfo_t exit{};
  if (waitid(P_PID, id, &exit, without_reaping) != 0) return;
  const bool ended = exit.si_pid == id;
  children.push_back(read_process(id).value_or(ProcessEntry{.id = id,
                                                            .parent = getpid(),
                                                            .group = getpgid(id),
                                                            .session = getsid(id),
                                                            .stoppable = !ended && kill(id, 0) == 0,
                                                            .ended = ended}));
}

void add_children_between(std::vector<ProcessEntry>& children, pid_t first, pid_t last) {
  for (pid_t id = first; id <= last; ++id) add_if_child(children, id);
}

/// Ids are given out in rising order, and threads draw on the same ones.
pid_t newest_process_id() {
  pid_t id = 0;
  real_tasks().start([&] { id = static_cast<pid_t>(syscall(SYS_gettid)); }).reset();
  return id;
}

class ChildChanges final : public Event {
public:
  ChildChanges() {
    const sigset_t child_signal = only_signal(SIGCHLD);
    signals_ = Descriptor(signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC));
    if (!signals_) throw system_failure(Fault::unusable, "watch the command");
  }

  bool is_set() override {
    signalfd_siginfo change{};
    return read(signals_.get(), &change, sizeof change) > 0;
  }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {signals_.handle()}; }

private:
  Descriptor signals_;
};

}  // namespace

std::vector<ProcessEntry> list_children() {
  std::vector<ProcessEntry> children;
  siginfo_t any{};
  if (waitid(P_ALL, 0, &any, without_reaping) != 0) return children;
  for (const pid_t id : has_lists_of_children() ? listed_child_ids(getpid()) : listed_process_ids())
    add_if_child(children, id);
  // Without /proc the kernel is asked about each id: first those given out since this process began.
  if (children.empty()) add_children_between(children, getpid(), newest_process_id());
  if (children.empty()) add_children_between(children, 1, highest_process_id);
  return children;
}

std::unique_ptr<Event> watch_children() { return std::make_unique<ChildChanges>(); }

}  // namespace holdfast
