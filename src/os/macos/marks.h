#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "os/posix/descriptor.h"
#include "os/posix/guard_messages.h"

namespace holdfast {

/// Two things that a command passes down to all that it starts, and that show where an orphan came from.
///
/// One is a word in a variable, which macOS hides for its own programs, such as /bin/sh. The other is the
/// write end of a pipe, which Python, Node and Go close in their children. Few processes lack both.
class Marks {
public:
  /// It lists a word for each Holdfast that the process runs under.
  static constexpr const char* variable = "HOLDFAST_GUARDS";

  /// Makes new ones, in Holdfast.
  Marks();

  /// Takes up those that `add_to` has put into the plan, in the guard.
  explicit Marks(const GuardPlan& plan);

  void add_to(GuardPlan& plan, std::vector<WaitHandle>& kept_open) const;

  /// Closes this process's own write end, once its child has a copy.
  void hand_over() { write_end_ = Descriptor(); }

  [[nodiscard]] bool are_on(pid_t id) const;
  [[nodiscard]] bool pipe_is_open_in(pid_t id) const;

  /// Whether any process has the write end, even one that cannot be seen.
  [[nodiscard]] bool pipe_is_open() const;

  [[nodiscard]] int read_end() const { return read_end_.get(); }

private:
  void take_pipe(Descriptor read_end, Descriptor write_end);

  std::string word_;
  Descriptor read_end_;
  Descriptor write_end_;
  /// The write end's number, which is the same in every process, and what `pipe_at` gives for it.
  int number_ = -1;
  std::optional<std::uint64_t> identity_;
};

}  // namespace holdfast
