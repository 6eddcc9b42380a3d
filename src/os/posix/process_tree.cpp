#include "os/posix/process_tree.h"

#include <cerrno>
#include <set>

#include "os/posix/kernel.h"
#include "os/posix/signal_queue.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// A shell puts off INT until the program that it waits for has ended, since it expects the keyboard to have
/// told that program too. So this gives those programs, which are the children that the shell did not start
/// with `&`. It makes those ignore INT and read /dev/null.
std::vector<ProcessEntry> awaited_by_shell(const ProcessEntry& shell) {
  if (!is_shell(shell)) return {};
  std::vector<ProcessEntry> children = list_processes();
  std::erase_if(children, [&](const ProcessEntry& child) {
    return child.parent != shell.id || ignores_signal(child.id, SIGINT) ||
           (reads_null_device(child.id) && !reads_null_device(shell.id));
  });
  return children;
}

}  // namespace

void kill_trees(const std::vector<ProcessEntry>& roots,
                const std::function<bool(const ProcessEntry&)>& is_spared) {
  std::set<pid_t> ids;
  for (const ProcessEntry& root : roots) {
    kill(root.id, SIGKILL);
    ids.insert(root.id);
  }
  // Their children become this process's as they die, but not those of one that may not be killed.
  for (const ProcessEntry& process : list_descendants(ids)) {
    if (!is_spared(process)) force_to_stop(process);
  }
}

void StopRequests::note_group_signal(int signal) {
  group_signal_ = {signal, real_clock().now(), start_time_now()};
}

bool StopRequests::pass_on(const ProcessEntry& process, int signal) {
  bool permitted = true;
  for (std::vector receivers{process}; !receivers.empty();) {
    const ProcessEntry receiver = receivers.back();
    receivers.pop_back();
    if (signal == SIGINT) std::ranges::copy(awaited_by_shell(receiver), std::back_inserter(receivers));
    if (kill(receiver.id, signal) != 0 && errno == EPERM) permitted = false;
    if (asks_to_stop(signal)) asked_[receiver.id] = real_clock().now();
  }
  return permitted;
}

bool StopRequests::ask_once(const ProcessEntry& process, int signal) {
  if (was_asked(process, signal)) return true;
  const bool permitted = pass_on(process, ignores_signal(process.id, signal) ? SIGTERM : signal);
  // A process that Holdfast has asked is never asked again, however long it takes.
  asked_[process.id] = never;
  // One that is suspended would not act on it.
  if (process.may_be_suspended) kill(process.id, SIGCONT);
  return permitted;
}

bool StopRequests::was_asked(const ProcessEntry& process, int signal) const {
  const Instant lately = real_clock().now() - longest_effect_of_a_signal;
  if (const auto asked = asked_.find(process.id); asked != asked_.end() && asked->second > lately)
    return true;
  if (!group_signal_ || (group_signal_->signal != signal && !asks_to_stop(group_signal_->signal)))
    return false;
  return group_signal_->at > lately && process.group == group_ &&
         process.start_time <= group_signal_->start_time &&
         !ignores_signal(process.id, group_signal_->signal);
}

}  // namespace holdfast
