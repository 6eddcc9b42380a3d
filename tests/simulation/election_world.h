// Jobs that run the real election and cache client against the cache stand-in, in simulated time.
#pragma once

#include <deque>

#include "once/election.h"
#include "simulation/simulated_process.h"
#include "support/cache_service.h"

namespace holdfast::testing {

struct SimulatedJob {
  enum class End { none, success, failure, abandoned, timed_out, cancelled, error };

  Duration starts{};
  std::int64_t run = 1;
  std::int64_t run_attempt = 1;
  Pace pace;
  /// It only reserves, runs and stores, as cnuss/actions-run-once does, and leaves if the key is taken.
  bool uses_old_action = false;
  OnAbandon on_abandon = OnAbandon::fail;
  Duration timeout = 10min;
  Duration script_takes = 20s;
  int exit_code = 0;
  Duration cancelled_at = Duration::max();
  Duration dies_at = Duration::max();

  End end = End::none;
  Duration ended{};
  std::string output;
  std::vector<Duration> lookups;
};

class ElectionWorld {
public:
  explicit ElectionWorld(std::uint64_t seed) : random(seed), cache(seed) {}

  SimulatedJob& add(SimulatedJob job);

  Scheduler scheduler;
  SeededRandom random;
  CacheService cache;
  std::deque<SimulatedJob> jobs;

  /// Until `faults_until`, one request in this many is lost, fails, loses its reply or arrives very late.
  int fault_one_in = 0;
  Duration faults_until{};
  int freeze_one_in = 0;

  int scripts_started = 0;
  int overlaps = 0;
  /// Scripts that started after a success had been stored.
  int repeats = 0;

private:
  void live(SimulatedJob& job, std::int64_t id, SimulatedProcess& process);
  void live_as_old_action(SimulatedJob& job, CacheClient& client, SimulatedProcess& process);
  Result run_script(SimulatedJob& job, Result claim, SimulatedProcess& process);
  HttpReply send(SimulatedJob& job, SimulatedProcess& process, const HttpRequest& request, Deadline deadline);
  [[nodiscard]] bool has_success() const;

  Duration script_runs_until_{};
};

}  // namespace holdfast::testing
