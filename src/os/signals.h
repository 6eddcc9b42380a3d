#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "os/descriptor.h"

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

/// Blocks `signals` in this thread while it lives.
class BlockedSignals {
public:
  explicit BlockedSignals(const sigset_t& signals) { pthread_sigmask(SIG_BLOCK, &signals, &before_); }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

sigset_t only_signal(int signal);
sigset_t every_signal();

/// While it lives, `signals` are queued here instead of taking effect. One that is ignored, as under `nohup`,
/// stays ignored. A signal has one queue in a process, and none in a forked child until that makes its own.
class SignalQueue : public Event {
public:
  explicit SignalQueue(const std::vector<int>& signals);

  /// Set while a signal is queued.
  bool is_set() override;
  [[nodiscard]] std::vector<int> descriptors() const override { return {pipe_.read_end.get()}; }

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
