#include "support/launch.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>

#include "support/descriptor.h"

namespace holdfast::testing {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void restore_default_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

ReadyLaunch::ReadyLaunch(const Launch& launch)
    : launch_(launch),
      arguments_(null_terminated(launch.arguments)),
      environment_(null_terminated(launch.environment)) {}

void ReadyLaunch::become(const std::array<int, 3>& streams) const {
  restore_default_signals();
  for (int fd = 0; const int stream : streams) dup2(stream, fd++);
  // A client library in this process may be opening a socket that it does not mark.
  closefrom(3);
  if (launch_.folder.empty() || chdir(launch_.folder.c_str()) == 0)
    execve(launch_.program.c_str(), arguments_.data(), environment_.data());
  perror(launch_.program.c_str());
  _exit(127);
}

int open_capture(const std::string& file) {
  return must_succeed(open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), "open");
}

int exit_code_in(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

}  // namespace holdfast::testing
