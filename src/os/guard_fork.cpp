#include "os/guard_fork.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "os/signals.h"
#include "os/system.h"

namespace holdfast {

GuardFork fork_guard(const std::function<void(Descriptor)>& life) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw system_failure(Fault::unusable, "make a socket to watch the work");
  }
  Descriptor ours(ends[0]);
  Descriptor guards(ends[1]);
  const BlockedSignals blocked(every_signal());
  const pid_t guard = fork();
  if (guard < 0) throw system_failure(Fault::unusable, "start a process to watch the work");
  if (guard > 0) return {guard, std::move(ours)};

  ours = Descriptor();
  setpgid(0, 0);
  prctl(PR_SET_NAME, guard_name);
  try {
    life(std::move(guards));
  } catch (...) {
    // Holdfast's callers are on this stack too, and must not run twice. It sees the socket close.
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

}  // namespace holdfast
