#include "os/posix/inheritance.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "os/posix/kernel.h"

namespace holdfast {
namespace {

/// A new descriptor always gets the lowest free number, so any above this are the caller's, and stay open.
constexpr rlim_t descriptors_looked_at = 1024;

Inheritance noted_inheritance;

std::vector<int> open_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return open_descriptors_below(static_cast<int>(std::min(limit.rlim_cur, descriptors_looked_at)));
}

}  // namespace

void note_inheritance() {
  noted_inheritance.descriptors = open_descriptors();
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (sigismember(&blocked, signal) == 1) noted_inheritance.blocked_signals.push_back(signal);
  }
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It is a folder, since a write has to fail as it would on the closed stream.
    if (fcntl(stream, F_GETFD) < 0) open("/", O_RDONLY | O_CLOEXEC);
  }
}

void narrow_inheritance(const std::vector<int>& meant, int connection) {
  noted_inheritance.blocked_signals.clear();
  std::erase_if(noted_inheritance.descriptors, [&](int descriptor) {
    return descriptor == connection || std::ranges::count(meant, descriptor) == 0;
  });
}

const Inheritance& inheritance() { return noted_inheritance; }

void close_descriptors_except(const std::vector<int>& kept) {
  for (const int descriptor : open_descriptors()) {
    if (std::ranges::count(kept, descriptor) == 0) close(descriptor);
  }
}

}  // namespace holdfast
