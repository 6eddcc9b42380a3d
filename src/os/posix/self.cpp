#include "os/self.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text.h"
#include "os/posix/inheritance.h"
#include "os/posix/kernel.h"
#include "os/posix/signal_mask.h"
#include "os/posix/signal_queue.h"
#include "os/posix/socket_channel.h"
#include "os/streams.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr Duration printing_after_an_interrupt = 1s;

/// A helper reads its plan as soon as it runs, so this is reached only if it is frozen.
constexpr Duration plan_timeout = 1min;

/// Says whether stdout was drained.
bool drain_both_streams(Instant deadline) {
  drain(Stream::errors, {}, deadline);
  return drain(Stream::output, {}, deadline);
}

/// Runs in the forked child of a process with threads, and so makes nothing but system calls.
[[noreturn]] void become_helper(const std::string& executable, char* const* arguments,
                                const std::vector<int>& kept, bool detached, int failure_pipe) {
  if (detached) setsid();
  for (const int descriptor : kept) fcntl(descriptor, F_SETFD, 0);
  execv(executable.c_str(), arguments);
  const int error = errno;
  [[maybe_unused]] const ssize_t written = write(failure_pipe, &error, sizeof error);
  _exit(EXIT_FAILURE);
}

}  // namespace

void prepare_process() {
  note_inheritance();
  struct sigaction inherited{};
  sigaction(SIGPIPE, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) stop_ignoring_broken_pipes();
}

// SIGPIPE is caught, so that a write fails instead of ending the process. A handler is not inherited.
void stop_ignoring_broken_pipes() {
  struct sigaction action{};
  action.sa_handler = [](int) {};
  sigaction(SIGPIPE, &action, nullptr);
}

bool finish_printing() {
  const bool was_interrupted = std::ranges::any_of(
      fatal_signals(), [](int signal) { return asks_to_stop(signal) && was_queued(signal); });
  return drain_both_streams(was_interrupted ? real_clock().now() + printing_after_an_interrupt : never);
}

void end_by_ctrl_c_if_so(int exit_code) {
  if (exit_code == exit_code_of(Interrupt{SIGINT}) && was_queued(SIGINT)) suffer(SIGINT);
}

void exit_at_once(int exit_code) {
  drain_both_streams(real_clock().now() + printing_after_an_interrupt);
  end_by_ctrl_c_if_so(exit_code);
  _exit(exit_code);
}

Helper Helper::start(const HelperPlan& plan) {
  auto [ours, theirs] = new_socket_pair();
  std::vector<int> kept{theirs.get()};
  for (const WaitHandle handle : plan.kept_open) kept.push_back(descriptor_of(handle));
  std::array<std::string, 4> words{plan.name, std::string(helper_mark), plan.role,
                                   std::to_string(theirs.get())};
  const std::array<char*, 5> arguments{words[0].data(), words[1].data(), words[2].data(), words[3].data()};
  const std::string executable = own_executable();

  // posix_spawn would leave the C library's own signals ignored, in the helper and in all that it starts.
  Pipe failure;
  pid_t id = 0;
  {
    const BlockedSignals until_it_is_ready(every_signal());
    id = fork();
    if (id == 0) become_helper(executable, arguments.data(), kept, plan.detached, failure.write_end.get());
  }
  int error = id < 0 ? errno : 0;
  failure.write_end = Descriptor();
  theirs = Descriptor();
  if (id < 0 || read(failure.read_end.get(), &error, sizeof error) > 0) {
    if (id > 0) waitpid(id, nullptr, 0);
    errno = error;
    throw system_failure(Fault::unusable, "start a second process of Holdfast",
                         "Check the limit on processes (ulimit -u), and that the executable is still there.");
  }

  // Libraries open sockets that do not close on exec, so the helper is told which descriptors are meant.
  Message descriptors;
  for (const int descriptor : kept) descriptors.push_back(field(descriptor));
  for (const int descriptor : inheritance().descriptors) descriptors.push_back(field(descriptor));
  Helper helper(id, Connection(channel_over(std::move(ours))));
  helper.connection_.send({field(descriptors), field(plan.details)}, real_clock().now() + plan_timeout);
  return helper;
}

void Helper::pass_on(Interrupt interrupt) const { kill(id_, static_cast<int>(interrupt)); }

void Helper::resume() const { kill(id_, SIGCONT); }

void Helper::wait_for_exit() const { waitpid(id_, nullptr, 0); }

std::optional<Assignment> take_assignment(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4 || arguments[1] != helper_mark) return std::nullopt;
  const auto socket = static_cast<int>(parse_integer(arguments[3]).value_or(-1));
  struct stat status{};
  if (socket <= STDERR_FILENO || fstat(socket, &status) != 0 || !S_ISSOCK(status.st_mode))
    return std::nullopt;
  name_this_process(arguments[0]);
  Connection starter(channel_over(Descriptor(socket)));
  auto message = starter.receive_by(never);
  if (!message) _exit(EXIT_FAILURE);

  MessageReader plan(std::move(*message));
  std::vector<int> meant{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
  for (const auto& number : plan.list()) meant.push_back(static_cast<int>(parse_integer(number).value_or(0)));
  close_descriptors_except(meant);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  narrow_inheritance(meant, socket);
  return Assignment{arguments[2], MessageReader(plan.list()), std::move(starter)};
}

}  // namespace holdfast
