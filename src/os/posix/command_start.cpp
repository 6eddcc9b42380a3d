#include "os/posix/command_start.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "os/posix/family.h"

namespace holdfast {
namespace {

struct FailedStep {
  int in_entering_directory;
  int error;
};

void change_environment(const Command& command) {
  for (const auto& [name, value] : command.environment) {
    if (value) {
      setenv(name.c_str(), value->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

/// The command gets the descriptors that Holdfast was started with, and none that it opened.
void arrange_descriptors(const GuardPlan& plan, int failure_pipe) {
  std::vector<int> kept = plan.inheritance.descriptors;
  kept.push_back(failure_pipe);
  for (const auto& [from, to] :
       {std::pair(plan.output, STDOUT_FILENO), std::pair(plan.errors, STDERR_FILENO)}) {
    if (from >= 0) kept.push_back(dup2(from, to));
  }
  close_descriptors_except(kept);
}

/// Returns only if it fails.
FailedStep exec_command(const GuardPlan& plan, int failure_pipe) {
  const Command& command = plan.command;
  if (command.directory && chdir(command.directory->c_str()) != 0) return {1, errno};
  change_environment(command);
  arrange_descriptors(plan, failure_pipe);

  std::vector<char*> arguments;
  arguments.reserve(command.arguments.size() + 1);
  for (const std::string& word : command.arguments) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : plan.inheritance.blocked_signals) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  execvp(command.arguments.at(0).c_str(), arguments.data());
  return {0, errno};
}

}  // namespace

CommandStart::CommandStart(const GuardPlan& plan) : id_(fork()), fork_error_(errno) {
  if (id_ != 0) {
    failure_.write_end = Descriptor();
    fcntl(failure_.read_end.get(), F_SETFL, O_NONBLOCK);
    return;
  }
  die_with_parent();
  gate_.write_end = Descriptor();
  // If the guard has died meanwhile, the pipe ends with nothing in it.
  if (!read_all(gate_.read_end.get(), 0).value_or("").empty()) {
    const FailedStep failed = exec_command(plan, failure_.write_end.get());
    [[maybe_unused]] const ssize_t written = write(failure_.write_end.get(), &failed, sizeof failed);
  }
  _exit(EXIT_FAILURE);
}

void CommandStart::let_go() { write_all(gate_.write_end.get(), "!"); }

std::optional<StartFailure> CommandStart::failure() {
  FailedStep failed{0, fork_error_};
  if (id_ > 0 && read(failure_.read_end.get(), &failed, sizeof failed) <= 0) return std::nullopt;
  return StartFailure{failed.in_entering_directory != 0, {failed.error, std::generic_category()}};
}

}  // namespace holdfast
