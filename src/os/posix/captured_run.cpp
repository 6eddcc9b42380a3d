#include "os/captured_run.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "os/posix/kernel.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr std::size_t most_captured_bytes = 65536;

/// A child's end has no descriptor, and its pipes may stay open in an agent that it started.
constexpr Duration exit_poll = 10ms;

class CapturedStream final : public Event {
public:
  explicit CapturedStream(std::string& text) : text_(text) {
    fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
  }

  [[nodiscard]] int write_end() const { return pipe_.write_end.get(); }

  /// Set whenever more has come, so that an endless stream cannot keep the caller from its deadline.
  bool is_set() override {
    std::array<char, most_captured_bytes> buffer{};
    const auto size = read(pipe_.read_end.get(), buffer.data(), buffer.size());
    if (size > 0 && text_.size() < most_captured_bytes) text_.append(buffer.data(), size);
    return size > 0;
  }

  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {pipe_.read_end.handle()}; }

private:
  Pipe pipe_;
  std::string& text_;
};

std::optional<pid_t> spawn_in_own_session(const std::vector<std::string>& arguments, int input, int output,
                                          int errors) {
  std::vector<char*> words;
  for (const std::string& word : arguments) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // The mask that `init` sets is empty. In a mere group of its own, a program that prompts would be
  // suspended.
  posix_spawnattr_setflags(
      &attributes, static_cast<short>(POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | flags_against_leaks()));

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments.at(0).c_str(), &files, &attributes, words.data(), own_environment());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = error;
  return error == 0 ? std::optional(child) : std::nullopt;
}

}  // namespace

std::optional<CapturedRun> run_captured(const std::vector<std::string>& arguments, Instant deadline,
                                        const Events& cancel, std::string_view input) {
  Pipe filled;
  if (!write_all(filled.write_end.get(), input)) return std::nullopt;
  filled.write_end = {};
  CapturedRun run;
  CapturedStream output(run.output);
  CapturedStream errors(run.errors);
  const auto child =
      spawn_in_own_session(arguments, filled.read_end.get(), output.write_end(), errors.write_end());
  if (!child) return std::nullopt;

  Clock& clock = real_clock();
  int status = 0;
  while (waitpid(*child, &status, WNOHANG) == 0) {
    if (clock.now() >= deadline || any_set(cancel)) {
      kill(-*child, SIGKILL);
      waitpid(*child, nullptr, 0);
      return run;
    }
    clock.sleep_until(std::min(deadline, clock.now() + exit_poll), {&output, &errors});
  }
  output.is_set();
  errors.is_set();
  run.exit_code = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return run;
}

}  // namespace holdfast
