// One strike at a holder of a lock of its own, while other callers wait for that lock.
#pragma once

#include "chaos/job_caller.h"

namespace holdfast::testing {

/// The process that gets KILL.
enum class Victim {
  nobody,
  guard,
  witness,
  keeper,
  /// The process of the step that the work runs in. Except in a job-long hold, that is the front process.
  step,
  /// The front process of a job-long hold ends with the grant, so it is struck while it waits.
  waiting_step,
};

/// What is then called from elsewhere.
enum class Call { nothing, release, unlock };

struct ScenePlan {
  std::string title;
  /// The jobs that work. The victim is a process of the first. With none, it is one of a `holdfast run`.
  std::vector<JobForm> jobs;
  /// They work under the key of a reservation.
  bool borrow = false;
  Victim victim = Victim::nobody;
  Call call = Call::nothing;
};

struct SceneReport {
  std::size_t holds = 0;
  int strikes = 0;
  std::vector<std::string> findings;
  std::string transcript;
};

/// Whatever goes wrong becomes a finding. It uses no assertions, so any thread may call it. `urls` all lead
/// to one store, and the callers take them in turn.
SceneReport play_scene(const ScenePlan& plan, const Words& urls, const std::string& name, std::uint64_t seed);

}  // namespace holdfast::testing
