#pragma once

#include <list>

#include "support/process.h"

namespace holdfast::testing {

/// Processes that a row starts together and then counts. Those that still run at the end are killed.
class Crowd {
public:
  void add(const Words& command) { members_.emplace_back(command, ProcessOptions{.env = {{"LC_ALL", "C"}}}); }
  void signal(int number);
  /// Returns as the last one ends. Throws if one takes longer than `bound`.
  void wait(std::chrono::milliseconds bound);

  [[nodiscard]] int count(const std::function<bool(Process&)>& applies);
  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  [[nodiscard]] const Process& front() const { return members_.front(); }
  [[nodiscard]] int running();
  [[nodiscard]] int exited(int exit_code);
  /// How many have written `text` to stderr.
  [[nodiscard]] int logged(std::string_view text);
  /// The end of the stderr of the first that has ended with another code than 0, or nothing.
  [[nodiscard]] std::string first_failure();

private:
  std::list<Process> members_;
};

/// Like `eventually`, but it looks seldom, since a look at a crowd takes processor time from that crowd.
bool watch_until(const std::function<bool()>& happened, std::chrono::milliseconds bound);

}  // namespace holdfast::testing
