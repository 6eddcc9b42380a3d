#include "support/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "support/needs.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {
namespace {

Words environment_with(const EnvChanges& changes) {
  Words entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text(*entry);
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::string locate_program(const std::string& name) {
  if (contains(name, "/")) return name;
  const auto found = find_program(name);
  if (!found) throw std::runtime_error(name + " is not on PATH; scripts/test installs it");
  return found->string();
}

std::string both_streams(const std::string& out, const std::string& err) {
  return fmt::format("\n--- stdout\n{}--- stderr\n{}", out, err);
}

}  // namespace

Words concat(Words first, const Words& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

boost::test_tools::assertion_result Finished::exited(int expected) const {
  boost::test_tools::assertion_result result(exit_code == expected);
  result.message() << "exit " << exit_code << ", expected " << expected << both_streams(out, err);
  return result;
}

Process::Process(const Words& command, const ProcessOptions& options)
    : program_(locate_program(command.at(0))), parent_(options.parent) {
  const Launch launch{program_, command, environment_with(options.env), options.cwd};
  const OpenFd in(open_input(options));
  if (parent_ != nullptr) {
    pid_ = parent_->start(launch, files_);
    return;
  }
  const OpenFd out(open_capture(files_ / "out"));
  const OpenFd err(open_capture(files_ / "err"));
  const ReadyLaunch ready(launch);
  const bool on_main_thread = gettid() == getpid();

  pid_ = must_succeed(fork(), "fork");
  if (pid_ != 0) return;
  setsid();
  // A crashed test leaves no server behind. The signal follows the thread, which must outlive the child.
  if (on_main_thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
  ready.become({in.get(), out.get(), err.get()});
}

Process::~Process() {
  // A worker ends its own children.
  if (parent_ != nullptr || !running()) return;
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may not have made its group yet.
  waitpid(pid_, nullptr, 0);
}

int Process::open_input(const ProcessOptions& options) {
  if (!options.keep_input_open) {
    files_.write("in", options.input);
    return must_succeed(open((files_ / "in").c_str(), O_RDONLY | O_CLOEXEC), "open");
  }
  std::array<int, 2> ends{};
  must_succeed(pipe2(ends.data(), O_CLOEXEC), "pipe");
  input_.reset(ends[1]);
  return ends[0];
}

bool Process::running() {
  int status = 0;
  if (exit_code_) return false;
  if (parent_ != nullptr) {
    exit_code_ = parent_->exit_code_of(pid_);
  } else if (waitpid(pid_, &status, WNOHANG) == pid_) {
    exit_code_ = exit_code_in(status);
  }
  return !exit_code_;
}

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

void Process::send(std::string_view text) {
  must_succeed(static_cast<int>(write(input_.get(), text.data(), text.size())), "write");
}

boost::test_tools::assertion_result Process::prints(std::string_view text, std::chrono::milliseconds bound) {
  return writes("out", text, bound);
}

boost::test_tools::assertion_result Process::logs(std::string_view text, std::chrono::milliseconds bound) {
  return writes("err", text, bound);
}

boost::test_tools::assertion_result Process::writes(const char* stream, std::string_view text,
                                                    std::chrono::milliseconds bound) {
  const auto written = [&] { return contains(files_.read(stream), text); };
  boost::test_tools::assertion_result result(eventually([&] { return written() || !running(); }, bound) &&
                                             written());
  result.message() << program_ << " did not write \"" << text << "\"" << both_streams(out(), err());
  return result;
}

Finished Process::wait(std::chrono::milliseconds bound) {
  if (running()) {
    // Not by polling, since the benchmark times this.
    const OpenFd handle(must_succeed(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)), "pidfd_open"));
    pollfd ended{handle.get(), POLLIN, 0};
    while (poll(&ended, 1, static_cast<int>(bound.count())) < 0 && errno == EINTR) continue;
  }
  if (running()) throw std::runtime_error(program_ + " is still running" + both_streams(out(), err()));
  return {exit_code_.value_or(-1), out(), err()};
}

Finished run_process(const Words& command, const ProcessOptions& options) {
  return Process(command, options).wait();
}

Finished run_holdfast(const Words& arguments, const ProcessOptions& options) {
  return start_holdfast(arguments, options).wait();
}

Process start_holdfast(const Words& arguments, const ProcessOptions& options) {
  return Process(concat({holdfast_binary()}, arguments), options);
}

bool process_alive(pid_t pid) {
  const auto stat = read_file(fmt::format("/proc/{}/stat", pid));
  return !stat.empty() && !contains(stat, ") Z ") && !contains(stat, ") X ");
}

}  // namespace holdfast::testing
