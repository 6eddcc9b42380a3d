// Plays one scene under `flock --no-fork` and under `holdfast run`, and compares what was seen.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "end-to-end/signal_tools.h"
#include "end-to-end/terminal_session.h"
#include "support/folder_store.h"

namespace holdfast::testing {

/// In a scene's lines of shell, `$WRAP COMMAND` runs the command under the wrapper, and `sh ask NAME` reads a
/// line and saves it in the file NAME.
class WrappedScene {
public:
  explicit WrappedScene(const std::string& wrapper);

  /// Runs a line of bash to its end, and gives its stdout, its stderr and its exit code.
  std::string outcome_of(const std::string& line) const;
  /// The process is the wrapper itself, and leads its group.
  Process start(const std::string& wrapped_words) const;

  /// An interactive shell, which is started at the first call.
  TerminalSession& terminal();
  /// Waits for `ask NAME` to prompt, and types `line`. Gives what it read, or what went wrong.
  std::string answer(const std::string& name, const std::string& line);
  /// Waits for the terminal's prompt, and gives the shell's `$?`.
  std::string last_exit_code();

  FolderStore store;
  SignalTools tools;

private:
  ProcessOptions options_;
  std::optional<TerminalSession> terminal_;
};

/// Requires that `play` gives `under_flock` under flock. It must then give the same under Holdfast, and leave
/// the lock free.
void expect_as_under_flock(const std::string& under_flock,
                           const std::function<std::string(WrappedScene&)>& play);

/// The same, for the outcome of a line of bash.
void expect_as_under_flock(const std::string& under_flock, const std::string& line);

}  // namespace holdfast::testing
