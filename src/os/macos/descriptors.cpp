// A pipe or a socket cannot be made to close on exec as it is opened, so another thread's child may get it.
// That does no harm: a helper closes all that is not meant for it, and `run_captured` passes nothing else on.
#include "os/macos/descriptors.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {

Descriptor own_socket(int number) {
  if (number >= 0) {
    fcntl(number, F_SETFD, FD_CLOEXEC);
    fcntl(number, F_SETFL, O_NONBLOCK);
  }
  return Descriptor(number);
}

bool open_pipe(int* ends) {
  if (pipe(ends) != 0) return false;
  for (const int end : {ends[0], ends[1]}) fcntl(end, F_SETFD, FD_CLOEXEC);
  return true;
}

std::pair<Descriptor, Descriptor> new_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0)
    throw system_failure(Fault::unusable, "make a pair of local sockets",
                         "Check the limit on open files (ulimit -n).");
  return {own_socket(ends[0]), own_socket(ends[1])};
}

// One `poll` cannot tell. On macOS it looks only at descriptors that it is to wait for, and calls some
// devices closed.
std::vector<int> open_descriptors_below(int limit) {
  std::vector<int> open;
  for (int number = 0; number < limit; ++number) {
    if (fcntl(number, F_GETFD) >= 0) open.push_back(number);
  }
  return open;
}

// This is more than on Linux, since a flag takes two, and so do the marks of a command.
std::size_t spare_files_for_a_lock() { return 22; }

}  // namespace holdfast
