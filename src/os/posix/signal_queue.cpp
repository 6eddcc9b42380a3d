#include "os/posix/signal_queue.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>

#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"

namespace holdfast {
namespace {

struct SignalRoute {
  std::atomic<int> pipe;
  std::atomic<bool> was_queued;
  struct sigaction before;
};

std::array<SignalRoute, NSIG> signal_routes;

void queue_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const int interrupted_errno = errno;
  SignalRoute& route = signal_routes[signal];
  const SignalSource source = source_of(*origin);
  if (source == SignalSource::crash) {
    sigaction(signal, &route.before, nullptr);
    raise(signal);
  } else if (source == SignalSource::outside) {
    const auto byte = static_cast<unsigned char>(signal);
    route.was_queued = route.before.sa_handler != SIG_IGN;
    // A full pipe holds enough signals already.
    [[maybe_unused]] const ssize_t written = write(route.pipe, &byte, 1);
  }
  errno = interrupted_errno;
}

}  // namespace

SignalQueue::SignalQueue(const std::vector<int>& signals, Those wanted) {
  fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
  fcntl(pipe_.write_end.get(), F_SETFL, O_NONBLOCK);
  struct sigaction queueing{};
  queueing.sa_sigaction = queue_signal;
  queueing.sa_flags = SA_RESTART | SA_SIGINFO;
  // Otherwise the handlers of signals that are pending together nest, and the last is queued first.
  sigfillset(&queueing.sa_mask);
  for (const int signal : signals) {
    SignalRoute& route = signal_routes[signal];
    if (is_ignored(signal) != (wanted == Those::ignored) || sigaction(signal, nullptr, &route.before) != 0)
      continue;
    route.pipe = pipe_.write_end.get();
    sigaction(signal, &queueing, nullptr);
    caught_.push_back(signal);
  }
  // A helper starts with them blocked, so that none is missed before there is a queue.
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : caught_) sigaddset(&caught, signal);
  pthread_sigmask(SIG_UNBLOCK, &caught, nullptr);
}

SignalQueue::~SignalQueue() {
  for (const int signal : caught_) sigaction(signal, &signal_routes[signal].before, nullptr);
}

bool SignalQueue::is_set() {
  pollfd readable{pipe_.read_end.get(), POLLIN, 0};
  return poll(&readable, 1, 0) > 0;
}

std::optional<int> SignalQueue::take() {
  unsigned char signal = 0;
  if (read(pipe_.read_end.get(), &signal, 1) != 1) return std::nullopt;
  return signal;
}

std::vector<int> harmless_signals() {
  std::vector<int> harmless = own_harmless_signals();
  harmless.insert(harmless.end(), {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH});
  return harmless;
}

std::vector<int> fatal_signals() {
  const std::vector<int> harmless = harmless_signals();
  std::vector<int> fatal;
  for (int signal = 1; signal < NSIG; ++signal) {
    if (signal != SIGKILL && signal != SIGSTOP && std::ranges::count(harmless, signal) == 0)
      fatal.push_back(signal);
  }
  return fatal;
}

bool is_ignored(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void keep_pending_if_ignored(const std::vector<int>& signals) {
  for (const int signal : signals) {
    const sigset_t blocked = only_signal(signal);
    if (is_ignored(signal)) pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  }
}

bool was_queued(int signal) { return signal_routes[signal].was_queued; }

void forget_queued(int signal) { signal_routes[signal].was_queued = false; }

void suffer(int signal) {
  struct sigaction by_default{};
  struct sigaction before{};
  by_default.sa_handler = SIG_DFL;
  sigaction(signal, &by_default, &before);
  raise(signal);
  sigaction(signal, &before, nullptr);
}

}  // namespace holdfast
