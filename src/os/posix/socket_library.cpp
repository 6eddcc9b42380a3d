#include "os/socket_library.h"

#include <csignal>

namespace holdfast {

void start_socket_library(const std::function<void()>& start) {
  struct sigaction action{};
  sigaction(SIGPIPE, nullptr, &action);
  start();
  // An empty handler protects this process as well as ignoring the signal does, and it is not inherited.
  if (action.sa_handler == SIG_DFL) action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
}

}  // namespace holdfast
