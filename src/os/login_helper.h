#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/runtime.h"
#include "os/captured_run.h"

namespace holdfast {

/// A program that prints credentials. It can take longer than any one request may, so it runs in a task of
/// its own, and goes on while its callers come and go. It belongs to one thread at a time.
class LoginHelper {
public:
  /// It may be waiting for a person to log in through a browser.
  static constexpr Duration longest_run = 5min;

  struct Plan {
    std::vector<std::string> arguments;
    std::string input;
    /// What messages call the helper, and their advice if it is slow.
    std::string origin;
    std::string advice;
  };

  LoginHelper(Plan plan, const Runtime& runtime) : plan_(std::move(plan)), runtime_(runtime) {}
  LoginHelper(const LoginHelper&) = delete;
  LoginHelper& operator=(const LoginHelper&) = delete;
  ~LoginHelper() { cancel_->set(); }

  /// Starts the helper unless it is running. Throws `not_ready` if it has not ended by the deadline.
  void await(Deadline deadline);

  /// After `await`: what `run_captured` gave, with its `errno`. The next `await` starts the helper again.
  std::optional<CapturedRun> take_run();

private:
  void start();

  const Plan plan_;
  const Runtime runtime_;
  const std::unique_ptr<Flag> cancel_ = runtime_.tasks.new_flag();
  const std::unique_ptr<Flag> ended_ = runtime_.tasks.new_flag();
  /// Only the first run holds up the work, so only that is mentioned.
  bool has_explained_ = false;
  std::future<std::pair<std::optional<CapturedRun>, int>> run_and_errno_;
  std::unique_ptr<Task> task_;
};

}  // namespace holdfast
