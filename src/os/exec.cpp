#include "os/exec.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "os/process_table.h"
#include "os/signals.h"

namespace holdfast {
namespace {

// Listed before main, since libcurl and database clients open sockets that do not close on exec.
const std::vector<int> callers_descriptors = list_descriptors();

void close_own_descriptors_on_exec() {
  for (const int descriptor : list_descriptors()) {
    if (std::ranges::count(callers_descriptors, descriptor) == 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
}

void change_environment(const Command& command) {
  for (const auto& [name, value] : command.environment) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

}  // namespace

StartFailure exec_command(const Command& command) {
  if (command.directory && chdir(command.directory->c_str()) != 0) {
    return {StartFailure::Step::enter_directory, errno};
  }
  change_environment(command);
  close_own_descriptors_on_exec();
  if (command.output) dup2(*command.output, STDOUT_FILENO);
  if (command.errors) dup2(*command.errors, STDERR_FILENO);

  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (const std::string& word : command.arguments) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const sigset_t signals = every_signal();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  execvp(command.arguments.at(0).c_str(), arguments.data());
  return {StartFailure::Step::execute, errno};
}

}  // namespace holdfast
