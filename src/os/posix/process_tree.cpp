#include "os/posix/process_tree.h"

#include <cerrno>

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
  std::vector<ProcessEntry> children = list_descendants({shell.id});
  std::erase_if(children, [&](const ProcessEntry& child) {
    return child.parent != shell.id || ignores_signal(child.id, SIGINT) ||
           (reads_null_device(child.id) && !reads_null_device(shell.id));
  });
  return children;
}

/// Many programs take HUP to mean "reload" and QUIT to mean "show your threads", so those stand for no other.
bool stands_for(int earlier, int wanted) {
  return earlier == wanted || earlier == SIGTERM || earlier == SIGINT;
}

bool is_recent(Instant sent) { return sent > real_clock().now() - longest_effect_of_a_signal; }

}  // namespace

void StopRequests::note_group_signal(int signal) {
  group_signal_ = {{signal, real_clock().now()}, start_time_now()};
}

bool StopRequests::pass_on(const ProcessEntry& process, int signal) {
  bool permitted = true;
  for (std::vector receivers{process}; !receivers.empty();) {
    const ProcessEntry receiver = receivers.back();
    receivers.pop_back();
    if (signal == SIGINT) std::ranges::copy(awaited_by_shell(receiver), std::back_inserter(receivers));
    if (kill(receiver.id, signal) != 0 && errno == EPERM) permitted = false;
    if (asks_to_stop(signal)) note_request(receiver.id, {signal, real_clock().now()});
  }
  return permitted;
}

void StopRequests::note_request(pid_t id, const Request& request) {
  Request& noted = asked_[id];
  if (!is_recent(noted.at) || stands_for(request.signal, noted.signal)) noted = request;
}

bool StopRequests::ask_once(const ProcessEntry& process, int signal) {
  bool permitted = true;
  if (!was_asked(process, signal)) {
    permitted = pass_on(process, ignores_signal(process.id, signal) ? SIGTERM : signal);
    // One that is suspended would not act on it.
    if (process.may_be_suspended) kill(process.id, SIGCONT);
  }
  // However long it takes from here, it is not asked again.
  Request& noted = asked_[process.id];
  noted = {stands_for(noted.signal, signal) ? noted.signal : signal, never};
  return permitted;
}

bool StopRequests::was_asked(const ProcessEntry& process, int signal) const {
  const auto counts = [&](const Request& earlier) {
    return is_recent(earlier.at) && stands_for(earlier.signal, signal);
  };
  if (const auto asked = asked_.find(process.id); asked != asked_.end() && counts(asked->second)) return true;
  return group_signal_ && counts(group_signal_->request) && process.group == group_ &&
         process.start_time <= group_signal_->start_time &&
         !ignores_signal(process.id, group_signal_->request.signal);
}

}  // namespace holdfast
