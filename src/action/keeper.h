// A step's process must exit while its lock stays held. So main starts a keeper, which does main's work
// itself and then stays behind. The credentials stay in its memory, and post needs none.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "action/job_end.h"
#include "action/job_hold.h"
#include "action/keeper_channel.h"
#include "action/keeper_log.h"
#include "action/step_state.h"
#include "os/self.h"

namespace holdfast {

inline constexpr const char* keeper_role = "keeper";

class Keeper {
public:
  Keeper(std::string_view action, Connection& main, JobEnd job_end, HiddenWords hidden,
         const Runtime& step_runtime);

  /// Does the step's work, gives main its exit code, and stays until post if there is a reason to.
  void live(int (*work)(Keeper&));

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

  [[nodiscard]] const HiddenWords& hidden() const { return hidden_; }
  StateSaver& state() { return state_; }

  /// The interrupts that the step's process received and passed to the keeper.
  Interrupts& interrupts() { return *interrupts_; }

  /// One of these is set once nobody waits for the step: main was killed, post has begun, or the job is over.
  Events abandonment() { return {&main_, &inbox_, &job_end_}; }

  /// Saves that post has nothing to do, unless the step is abandoned. Then the keeper stays until post asks.
  void leave_post_nothing();

  /// A script of this step, as work that is stopped when the step is abandoned.
  Work as_work(Command script, std::optional<Duration> grace);

  /// Unless the hold is done when the step ends, it is kept until post.
  JobHold& take_charge(JobHold hold) { return hold_.emplace(std::move(hold)); }

  /// A guard for this keeper's job.
  JobGuard start_guard(const Hold& hold, Duration grace);

private:
  void end_step(int exit_code);
  void serve();

  Connection& main_;
  JobEnd job_end_;
  HiddenWords hidden_;
  KeeperLog log_;
  Runtime runtime_;
  std::string id_;
  StateSaver state_;
  KeeperInbox inbox_;
  std::unique_ptr<Interrupts> interrupts_;
  std::optional<JobHold> hold_;
};

/// Has a new keeper do the main stage of `action`, passes interrupts on to it, and gives the stage's exit
/// code. The keeper's plan is the Action's name and then the `JobEnd`.
int run_in_keeper(std::string_view action, const Runtime& runtime);

}  // namespace holdfast
