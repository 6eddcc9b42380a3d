#include "os/job_control.h"

#include <sys/wait.h>

namespace holdfast {
namespace {

std::vector<int> other_forwarded_signals(const Terminal& terminal) {
  if (terminal) return {SIGUSR1, SIGUSR2, SIGTSTP, SIGWINCH};
  return {SIGUSR1, SIGUSR2};
}

/// Returns when the job is resumed. False if it was not suspended: the kernel refuses that to a group that no
/// shell is left to resume.
bool suspend_own_group() {
  SignalQueue resumed({SIGCONT});
  const SignalHandler take_effect(SIGTSTP, SIG_DFL);
  kill(0, SIGTSTP);
  return resumed.is_set();
}

}  // namespace

JobSignals::JobSignals(const Terminal& terminal) : SignalQueue(other_forwarded_signals(terminal)) {}

JobControl::JobControl(GuardedCommand& command, const GuardPlan& plan, EndSignals& end_signals,
                       JobSignals& other_signals)
    : command_(command),
      terminal_(plan.terminal),
      end_signals_(end_signals),
      other_signals_(other_signals),
      uses_terminal_(plan.in_foreground) {}

JobControl::~JobControl() {
  if (ended_by_ctrl_c()) {
    // The script that called Holdfast would have had it too, if the terminal had not been lent.
    const SignalHandler not_this_process(SIGINT, SIG_IGN);
    kill(0, SIGINT);
  }
  terminal_.take_back_from(command_.group());
}

bool JobControl::ended_by_ctrl_c() const {
  const auto& ended = command_.ended();
  return ended && WIFSIGNALED(ended->status) && WTERMSIG(ended->status) == SIGINT && !asked_to_end_ &&
         terminal_.is_with(command_.group());
}

bool JobControl::relay() {
  forward_signals();
  const auto signal = command_.take_suspension();
  return !signal || !suspends_job(*signal) || follow_suspension(*signal);
}

bool JobControl::suspends_job(int signal) const {
  if (!terminal_ || command_.ended()) return false;
  // Some programs answer Ctrl-Z with a STOP of their own. Any other STOP is for its sender to undo.
  return signal != SIGSTOP || asked_to_suspend_ || terminal_.is_with(command_.group());
}

bool JobControl::follow_suspension(int signal) {
  const bool needs_terminal = signal == SIGTTIN || signal == SIGTTOU;
  uses_terminal_ = uses_terminal_ || needs_terminal;
  asked_to_suspend_ = false;
  terminal_.take_back_from(command_.group());
  if (!needs_terminal || !terminal_.is_ours()) {
    if (!suspend_own_group() && needs_terminal) return false;
  }
  if (uses_terminal_ && terminal_.is_ours()) terminal_.lend_to(command_.group());
  // `kill %1` resumes the job so that it can end. The command must hear that before it reads again.
  forward_signals();
  command_.signal(SIGCONT);
  return true;
}

void JobControl::forward_signals() {
  while (const auto signal = end_signals_.take()) {
    asked_to_end_ = true;
    command_.signal(*signal);
    command_.signal(SIGCONT);
  }
  while (const auto signal = other_signals_.take()) {
    asked_to_suspend_ = asked_to_suspend_ || signal == SIGTSTP;
    command_.signal(*signal);
  }
}

void die_of_ctrl_c() {
  if (!Terminal().is_ours()) return;
  const SignalHandler take_effect(SIGINT, SIG_DFL);
  raise(SIGINT);
}

}  // namespace holdfast
