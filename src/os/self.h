// This process's start and end, and its helpers: the same executable started again to do another job.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "os/connection.h"
#include "os/interrupts.h"

namespace holdfast {

/// Comes first in `main`, before anything is opened.
void prepare_process();

/// Node ignores broken pipes for its own sake, and the programs that an Action starts must not inherit that.
void stop_ignoring_broken_pipes();

/// Waits for what has been printed to be written, and says whether all of stdout was. After an interrupt it
/// waits only a moment.
bool finish_printing();

/// A shell leaves a loop or a script on Ctrl-C only if the program died of it, which exit code 130 is not. So
/// this does not return if `exit_code` is there because Ctrl-C ended the wait or the command.
void end_by_ctrl_c_if_so(int exit_code);

/// Ends the process although other tasks are still at work.
[[noreturn]] void exit_at_once(int exit_code);

/// The program name of every guard. What kills Holdfast by its name must miss them.
inline constexpr const char* guard_name = "lock-guard";

/// A keeper is a Holdfast like any other, and goes by that name.
inline constexpr const char* keeper_name = "holdfast";

/// The first argument of every helper.
inline constexpr std::string_view helper_mark = "--helper";

struct HelperPlan {
  /// Its program name.
  std::string name;
  /// What it is to do. `main` chooses by this.
  std::string role;
  /// It is sent over a private connection, so it appears in no command line, environment or file.
  Message details;
  /// It gets copies of these, and keeps them open for as long as it lives.
  std::vector<WaitHandle> kept_open;
  /// It leaves this process's terminal and group at once, and so outlives whatever ends those.
  bool detached = true;
};

/// A helper, as the process that started it sees it. It goes on when this is destroyed.
class Helper {
public:
  static Helper start(const HelperPlan& plan);

  Connection& connection() { return connection_; }
  [[nodiscard]] int process_id() const { return id_; }

  void pass_on(Interrupt interrupt) const;

  /// Lets it run again, in case somebody has suspended it.
  void resume() const;

  /// For one that has ended, or is about to.
  void wait_for_exit() const;

private:
  Helper(int id, Connection connection) : id_(id), connection_(std::move(connection)) {}

  /// What the system needs beyond the id, if anything.
  struct Process;

  int id_;
  std::shared_ptr<Process> process_;
  Connection connection_;
};

/// A helper's own side.
struct Assignment {
  std::string role;
  MessageReader details;
  Connection starter;
};

/// Nothing unless `arguments`, which start with the program's name, are those of a helper. A helper hears no
/// interrupt until it makes an `Interrupts`.
std::optional<Assignment> take_assignment(const std::vector<std::string>& arguments);

}  // namespace holdfast
