#include "os/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace holdfast {
namespace {

struct SignalRoute {
  std::atomic<pid_t> owner;
  std::atomic<int> pipe;
};

std::array<SignalRoute, NSIG> signal_routes;

void queue_signal(int signal) {
  const int interrupted_errno = errno;
  const SignalRoute& route = signal_routes[signal];
  if (route.owner == getpid()) {
    const auto byte = static_cast<unsigned char>(signal);
    // A full pipe holds enough signals already.
    [[maybe_unused]] const ssize_t written = write(route.pipe, &byte, 1);
  } else {
    // A forked child shares the pipe, and must not pass its signals off as its parent's.
    std::signal(signal, SIG_DFL);
    raise(signal);
  }
  errno = interrupted_errno;
}

bool is_ignored(int signal) {
  struct sigaction current{};
  sigaction(signal, nullptr, &current);
  return current.sa_handler == SIG_IGN;
}

}  // namespace

SignalHandler::SignalHandler(int signal, void (*handler)(int)) : signal_(signal) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, &before_);
}

SignalHandler::~SignalHandler() { sigaction(signal_, &before_, nullptr); }

SignalQueue::SignalQueue(const std::vector<int>& signals) {
  fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
  fcntl(pipe_.write_end.get(), F_SETFL, O_NONBLOCK);
  for (const int signal : signals) {
    if (is_ignored(signal)) continue;
    signal_routes[signal].pipe = pipe_.write_end.get();
    signal_routes[signal].owner = getpid();
    handlers_.try_emplace(signal, signal, queue_signal);
  }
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

EndSignals::EndSignals() : SignalQueue({SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
  // Caught, not ignored: exec undoes a handler, whereas commands would inherit SIG_IGN.
  if (!is_ignored(SIGPIPE)) broken_pipe_.emplace(SIGPIPE, [](int) {});
}

}  // namespace holdfast
