#include "os/posix/descriptor.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration device_poll = 5ms;

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (!open_pipe(ends.data()))
    throw system_failure(Fault::unusable, "make a pipe", "Check the limit on open files (ulimit -n).");
  read_end = Descriptor(ends[0]);
  write_end = Descriptor(ends[1]);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Node leaves the standard streams that it shares with us non-blocking.
      pollfd writable{descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
      // macOS cannot poll some devices, such as /dev/tty.
      if ((writable.revents & POLLNVAL) != 0) real_clock().sleep_until(real_clock().now() + device_poll, {});
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool write_all_at(int descriptor, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
    offset += std::max<ssize_t>(written, 0);
  }
  return true;
}

std::optional<std::string> read_all(int descriptor, std::size_t limit) {
  std::string bytes;
  std::array<char, 16384> block{};
  while (bytes.size() <= limit) {
    const ssize_t count = read(descriptor, block.data(), std::min(block.size(), limit - bytes.size() + 1));
    if (count == 0) break;
    if (count > 0) {
      bytes.append(block.data(), count);
    } else if (errno != EINTR) {
      return std::nullopt;
    }
  }
  return bytes;
}

}  // namespace holdfast
