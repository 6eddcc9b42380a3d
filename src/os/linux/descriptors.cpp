#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {

bool open_pipe(int* ends) { return pipe2(ends, O_CLOEXEC) == 0; }

std::pair<Descriptor, Descriptor> new_socket_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_failure(Fault::unusable, "make a pair of local sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<int> open_descriptors_below(int limit) {
  std::vector<pollfd> all(limit);
  for (int number = 0; pollfd & entry : all) entry.fd = number++;
  poll(all.data(), all.size(), 0);
  std::vector<int> open;
  for (const pollfd& entry : all) {
    if ((entry.revents & POLLNVAL) == 0) open.push_back(entry.fd);
  }
  return open;
}

// It takes about two thirds of these.
std::size_t spare_files_for_a_lock() { return 16; }

}  // namespace holdfast
