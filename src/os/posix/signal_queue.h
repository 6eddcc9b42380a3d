#pragma once

#include <csignal>
#include <optional>
#include <vector>

#include "os/posix/descriptor.h"

namespace holdfast {

/// While it lives, `signals` are queued here instead of taking effect, and it is set while one waits. Those
/// that this process brings on itself, such as SIGPIPE, are not queued.
class SignalQueue final : public Event {
public:
  /// Which of the signals it queues. The rest are left as they are.
  enum class Those { not_ignored, ignored };

  explicit SignalQueue(const std::vector<int>& signals, Those wanted = Those::not_ignored);
  SignalQueue(const SignalQueue&) = delete;
  SignalQueue& operator=(const SignalQueue&) = delete;
  ~SignalQueue() override;

  /// Removes the oldest signal from the queue.
  std::optional<int> take();

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.read_end.handle()}; }

private:
  Pipe pipe_;
  std::vector<int> caught_;
};

/// All that can be caught, by what they do to a process that does not catch them.
std::vector<int> fatal_signals();
std::vector<int> harmless_signals();

/// Whether programs take it as a request to tidy up and exit.
inline bool asks_to_stop(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

inline bool suspends(int signal) { return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU; }

/// Whether it is how the kernel reports an error in a process's own code.
inline bool is_fault(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGTRAP ||
         signal == SIGSYS;
}

bool is_ignored(int signal);

/// Blocks those of `signals` that are ignored, so that they wait for a queue and are not thrown away.
void keep_pending_if_ignored(const std::vector<int>& signals);

/// Whether a queue has had this signal since the process began, or since it was last forgotten. One that the
/// caller ignores does not count.
bool was_queued(int signal);
void forget_queued(int signal);

/// Has `signal` do to this process what it does by default, whatever handler it has.
void suffer(int signal);

}  // namespace holdfast
