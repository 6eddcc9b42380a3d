#include "os/posix/output_tap.h"

#include <poll.h>
#include <sys/ioctl.h>

#include <array>

#include "base/limits.h"
#include "os/system.h"

namespace holdfast {

OutputTap::OutputTap(Stream stream, Sink listener)
    : stream_(stream),
      listener_(std::move(listener)),
      finish_(real_tasks().new_flag()),
      task_(real_tasks().start([this] { pump(); })) {}

OutputTap::~OutputTap() { finish_->set(); }

void OutputTap::pump() {
  std::array<pollfd, 2> watched{
      {{descriptor_of(finish_->handles().front()), POLLIN, 0}, {pipe_.read_end.get(), POLLIN, 0}}};
  while (watched.front().revents == 0) {
    // Others wait for the result, so a slow reader holds the command up only past what a record may have.
    drain(stream_, {finish_.get()}, never, limits::record_bytes);
    poll(watched.data(), watched.size(), -1);
    pass_on_what_is_waiting();
    // Nobody reads and nothing can be stored, so the command is told, as by any broken pipe.
    if (bytes_seen_ > limits::output_bytes && write_failure(stream_)) break;
  }
  pipe_.read_end = Descriptor();
}

void OutputTap::pass_on_what_is_waiting() {
  int waiting = 0;
  if (ioctl(pipe_.read_end.get(), FIONREAD, &waiting) != 0 || waiting == 0) return;
  const std::string bytes = read_all(pipe_.read_end.get(), waiting - 1).value_or("");
  bytes_seen_ += bytes.size();
  listener_(bytes);
  print(stream_, bytes);
}

}  // namespace holdfast
