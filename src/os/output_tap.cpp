#include "os/output_tap.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "os/signals.h"

namespace holdfast {

OutputTap::OutputTap(int destination, Sink listener)
    : destination_(destination), listener_(std::move(listener)) {
  const BlockedSignals left_to_the_main_thread(every_signal());
  thread_ = std::thread([this] { pump(); });
}

OutputTap::~OutputTap() {
  wind_down();
  thread_.join();
}

void OutputTap::wind_down() const { write_all(wind_down_.write_end.get(), "."); }

void OutputTap::pump() {
  std::array<pollfd, 2> watched{{{wind_down_.read_end.get(), POLLIN, 0}, {data_.read_end.get(), POLLIN, 0}}};
  while (watched.front().revents == 0) {
    poll(watched.data(), watched.size(), -1);
    pass_on_what_is_waiting();
  }
  finished_ = true;
  write_all(finish_.write_end.get(), ".");
}

void OutputTap::pass_on_what_is_waiting() {
  int waiting = 0;
  if (ioctl(data_.read_end.get(), FIONREAD, &waiting) != 0 || waiting == 0) return;
  const std::string bytes = read_all(data_.read_end.get(), waiting - 1).value_or("");
  listener_(bytes);
  // Others still need the output if this process's own reader has gone.
  write_all(destination_, bytes);
}

}  // namespace holdfast
