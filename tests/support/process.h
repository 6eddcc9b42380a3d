// Child processes, with their output captured:
//   Process holder({"sh", "-c", "echo up; cat"}, {.env = {{"A", "1"}}, .keep_input_open = true});
//   BOOST_TEST_REQUIRE(holder.prints("up"));
//   holder.close_input();
//   BOOST_TEST(holder.wait().exited(0));
#pragma once

#include <sys/types.h>
#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/eventually.h"
#include "support/scratch_dir.h"
#include "support/worker.h"

namespace holdfast::testing {

using Words = std::vector<std::string>;
Words concat(Words first, const Words& rest);

/// Changes to the test's own environment. `std::nullopt` removes a variable.
using EnvChanges = std::map<std::string, std::optional<std::string>>;

struct ProcessOptions {
  EnvChanges env;
  std::filesystem::path cwd;
  std::string input;
  /// Makes stdin a pipe, for `send` and `close_input`, in place of `input`.
  bool keep_input_open = false;
  /// Makes it a child of this worker, in the worker's session. It does not go with `keep_input_open`.
  Worker* parent = nullptr;
};

struct Finished {
  /// 128 + the signal, if one ended it.
  int exit_code = 0;
  std::string out;
  std::string err;

  /// For BOOST_TEST, which then prints the output on failure.
  boost::test_tools::assertion_result exited(int expected) const;
};

/// Runs in a session of its own, with no terminal. If it still runs at the end, its group is killed.
class Process {
public:
  /// Throws if the program is not found.
  explicit Process(const Words& command, const ProcessOptions& options = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  bool running();
  void signal(int number);
  void send(std::string_view text);
  void close_input() { input_.reset(); }

  std::string out() const { return files_.read("out"); }
  std::string err() const { return files_.read("err"); }
  /// Wait for text on stdout, or on stderr. They fail at once if the process ends without it.
  boost::test_tools::assertion_result prints(std::string_view text,
                                             std::chrono::milliseconds bound = patience);
  boost::test_tools::assertion_result logs(std::string_view text, std::chrono::milliseconds bound = patience);

  /// Throws, with the output so far, if it has not ended within `bound`.
  Finished wait(std::chrono::milliseconds bound = patience);

private:
  int open_input(const ProcessOptions& options);
  boost::test_tools::assertion_result writes(const char* stream, std::string_view text,
                                             std::chrono::milliseconds bound);

  ScratchDir files_;
  std::string program_;
  OpenFd input_;
  Worker* parent_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

Finished run_process(const Words& command, const ProcessOptions& options = {});

/// The executable under test: to its end, or left running.
Finished run_holdfast(const Words& arguments, const ProcessOptions& options = {});
Process start_holdfast(const Words& arguments, const ProcessOptions& options = {});

/// For a process that is not our child. A zombie counts as gone.
bool process_alive(pid_t pid);

}  // namespace holdfast::testing
