#include "os/detach.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "os/system.h"

namespace holdfast {

DetachedFork fork_detached() {
  auto [parents_end, childs_end] = LocalConnection::pair();
  const pid_t child = fork();
  if (child < 0) throw system_failure(Fault::unusable, "start a background process");
  if (child > 0) return {child, std::move(parents_end)};
  setsid();
  return {std::nullopt, std::move(childs_end)};
}

void close_standard_streams() {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing.get(), stream);
}

void survive_broken_pipes() {
  // A handler, because an ignored signal would stay ignored in every program that is started.
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
}

}  // namespace holdfast
