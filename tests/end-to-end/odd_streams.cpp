#include "end-to-end/odd_streams.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <array>

namespace holdfast::testing {

Words redirected(const std::string& redirections, const Words& command) {
  return concat({"sh", "-c", R"(exec "$@" )" + redirections, "sh"}, command);
}

Words with_broken_pipe(int stream, const Words& command) {
  return concat({"bash", "-c", fmt::format(R"(exec {}> >(:); wait $!; exec "$@")", stream), "bash"}, command);
}

UnreadPipe::UnreadPipe() {
  must_succeed(mkfifo(path().c_str(), 0600), "mkfifo");
  both_ends_.reset(must_succeed(open(path().c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open"));
}

bool UnreadPipe::fills_up() const {
  return eventually([&] {
    pollfd room{both_ends_.get(), POLLOUT, 0};
    return poll(&room, 1, 0) == 0;
  });
}

void UnreadPipe::fill() const {
  while (write(both_ends_.get(), "x", 1) == 1) continue;
}

void UnreadPipe::drain() const {
  std::array<char, 4096> block{};
  while (read(both_ends_.get(), block.data(), block.size()) > 0) continue;
}

}  // namespace holdfast::testing
