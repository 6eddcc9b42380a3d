#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "os/posix/descriptor.h"
#include "os/posix/signal_mask.h"

namespace holdfast {

/// Gives a signal another handler while it lives.
class SignalHandler {
public:
  SignalHandler(int signal, void (*handler)(int));
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler();

private:
  int signal_;
  struct sigaction before_{};
};

/// While it lives, `signals` are queued here instead of taking effect. One that is ignored, as under `nohup`,
/// stays ignored. A signal has one queue in a process, and none in a forked child until that makes its own.
class SignalQueue : public Event {
public:
  explicit SignalQueue(const std::vector<int>& signals);

  /// Set while a signal is queued.
  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.read_end.handle()}; }

  /// Removes the oldest signal from the queue.
  std::optional<int> take();

private:
  Pipe pipe_;
  std::map<int, SignalHandler> handlers_;
};

/// Queues the signals that ask a process to end: INT, TERM, HUP and QUIT. While it lives, a write to a closed
/// pipe fails instead of ending the process.
class EndSignals final : public SignalQueue {
public:
  EndSignals();

private:
  std::optional<SignalHandler> broken_pipe_;
};

}  // namespace holdfast
