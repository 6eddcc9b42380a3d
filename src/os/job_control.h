#pragma once

#include "os/guarded_command.h"
#include "os/signals.h"
#include "os/terminal.h"

namespace holdfast {

/// Queues what a command is passed besides the end signals. Make it before the command starts, or an early
/// Ctrl-Z would suspend Holdfast alone.
class JobSignals final : public SignalQueue {
public:
  explicit JobSignals(const Terminal& terminal);
};

/// Makes Holdfast and its command, which is in another process group, behave as one job: signals reach the
/// command, it gets the terminal when it needs it, and the two are suspended and resumed together.
class JobControl {
public:
  JobControl(GuardedCommand& command, const GuardPlan& plan, EndSignals& end_signals,
             JobSignals& other_signals);
  JobControl(const JobControl&) = delete;
  JobControl& operator=(const JobControl&) = delete;
  ~JobControl();

  /// When one of these is set, `relay` has work to do.
  [[nodiscard]] Events events() { return {&command_, &end_signals_, &other_signals_}; }

  /// Does not return while the job is suspended. False if the command waits for a terminal that it can never
  /// get, because the shell that started the job has gone.
  [[nodiscard]] bool relay();

private:
  [[nodiscard]] bool suspends_job(int signal) const;
  [[nodiscard]] bool ended_by_ctrl_c() const;
  bool follow_suspension(int signal);
  void forward_signals();

  GuardedCommand& command_;
  const Terminal& terminal_;
  EndSignals& end_signals_;
  JobSignals& other_signals_;
  bool uses_terminal_;
  bool asked_to_suspend_ = false;
  bool asked_to_end_ = false;
};

/// A shell leaves a loop or script on Ctrl-C only if the program died of it, which exit code 130 is not.
/// Returns unless this process is in a terminal's foreground.
void die_of_ctrl_c();

}  // namespace holdfast
