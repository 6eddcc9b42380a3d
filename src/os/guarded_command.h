#pragma once

#include <optional>

#include "os/guard.h"

namespace holdfast {

/// A command that runs under a guard, as Holdfast sees it. Set once the command has ended or is suspended.
class GuardedCommand final : public Event {
public:
  explicit GuardedCommand(const GuardPlan& plan);
  GuardedCommand(const GuardedCommand&) = delete;
  GuardedCommand& operator=(const GuardedCommand&) = delete;
  /// Stops the command if it still runs, and waits for that.
  ~GuardedCommand() override;

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return channel_.handles(); }

  void order(const GuardOrder& order) const;

  /// To the command's whole group.
  void signal(int signal) const;

  [[nodiscard]] pid_t group() const { return group_; }

  /// The signal that has suspended the command since the last call, if one has.
  std::optional<int> take_suspension() { return std::exchange(suspension_, std::nullopt); }

  [[nodiscard]] const std::optional<CommandEnded>& ended() const { return ended_; }
  [[nodiscard]] const std::optional<StartFailure>& start_failure() const { return start_failure_; }

  /// The guard died, so the command was killed.
  [[nodiscard]] bool lost_guard() const { return lost_guard_; }

private:
  Descriptor start_guard(const GuardPlan& plan);
  void note(const GuardReport& report);
  void kill_group() const;

  pid_t guard_ = 0;
  GuardChannel<GuardOrder, GuardReport> channel_;
  pid_t group_ = 0;
  std::optional<int> suspension_;
  std::optional<CommandEnded> ended_;
  std::optional<StartFailure> start_failure_;
  bool lost_guard_ = false;
};

}  // namespace holdfast
