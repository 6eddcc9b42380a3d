#pragma once

#include <csignal>

namespace holdfast {

inline sigset_t every_signal() {
  sigset_t signals;
  sigfillset(&signals);
  return signals;
}

inline sigset_t only_signal(int signal) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  return signals;
}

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

}  // namespace holdfast
