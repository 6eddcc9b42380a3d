#pragma once

#include <string>
#include <vector>

#include "base/runtime.h"
#include "simulation/simulated_tasks.h"

namespace holdfast::testing {

/// The calendar time at which every simulation starts.
inline constexpr StoreTime simulated_epoch{1'800'000'000s};

/// Thrown into a process that has died, from everything it calls, so that it unwinds without any effect.
struct Crash {};

struct ProcessFaults {
  /// No fault starts after this.
  Duration until{};
  /// How far the calendar clock may be off. With this set, the monotonic clock also runs at a wrong rate.
  Duration skew{};
  int freeze_one_in = 0;
  Duration longest_freeze{};
  /// One freeze at a set time.
  Duration frozen_from{};
  Duration frozen_until{};
  /// A process that is still running then is stopped, which ends a simulation that makes no progress.
  Duration dies_at = Duration::max();
};

/// An event that comes by time alone.
class Alarm final : public Event {
public:
  Alarm(Scheduler& scheduler, Duration time) : scheduler_(scheduler), time_(time) {}

  bool is_set() override { return scheduler_.now() >= time_; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }
  [[nodiscard]] Duration time() const { return time_; }

private:
  Scheduler& scheduler_;
  Duration time_;
};

/// One machine's view of the world: its own wrong clocks, and freezes and a death that it cannot see coming.
class SimulatedProcess final : public Clock, public Log, public Tasks {
public:
  SimulatedProcess(Scheduler& scheduler, SeededRandom& random, const ProcessFaults& faults);

  Runtime runtime() { return {*this, random_, *this, *this}; }

  Instant now() override;
  WallTime wall() override;
  /// Of `events`, only an `Alarm` or a flag can end the sleep early.
  void sleep_until(Instant until, const Events& events) override;

  /// Each task is one more fiber. It is frozen by itself, and dies with the process.
  std::unique_ptr<Task> start(std::function<void()> work) override;
  std::unique_ptr<Flag> new_flag() override { return std::make_unique<SimulatedFlag>(scheduler_); }

  void write(Level level, std::string_view message) override;
  [[nodiscard]] bool verbose() const override { return false; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  /// Whether a line of any level has had this text.
  [[nodiscard]] bool has_said(std::string_view text) const { return said_.find(text) != std::string::npos; }

  /// The true time at which this process's clock shows `instant`.
  [[nodiscard]] Duration true_time(Instant instant) const;

  /// Blocks until a true time, and perhaps stays frozen after it. Throws `Crash` once the process is dead.
  void block_until(Duration time);

private:
  void maybe_freeze(int rarity);

  Scheduler& scheduler_;
  SeededRandom& random_;
  ProcessFaults faults_;
  Instant boot_;
  Duration skew_;
  double rate_;
  std::vector<std::string> warnings_;
  std::string said_;
};

}  // namespace holdfast::testing
