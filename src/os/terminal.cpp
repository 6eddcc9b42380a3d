#include "os/terminal.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

namespace holdfast {

Terminal::Terminal() : device_(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)), own_group_(getpgrp()) {
  if (device_) background_output_.emplace(only_signal(SIGTTOU));
}

bool Terminal::is_interactive() const {
  return tcgetpgrp(STDIN_FILENO) == own_group_ && tcgetpgrp(STDOUT_FILENO) == own_group_;
}

bool Terminal::is_with(pid_t group) const { return tcgetpgrp(device_.get()) == group; }

void Terminal::lend_to(pid_t group) const { tcsetpgrp(device_.get(), group); }

void Terminal::take_back_from(pid_t group) const {
  const pid_t foreground = tcgetpgrp(device_.get());
  if (foreground <= 0) return;
  // A command that is itself a shell passes the terminal on, and cannot return it when killed.
  const bool deserted = kill(-foreground, 0) != 0 && errno == ESRCH;
  if (foreground == group || deserted) lend_to(own_group_);
}

}  // namespace holdfast
