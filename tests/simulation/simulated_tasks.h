#pragma once

#include <vector>

#include "base/tasks.h"
#include "simulation/scheduler.h"

namespace holdfast::testing {

class SimulatedFlag final : public Flag {
public:
  explicit SimulatedFlag(Scheduler& scheduler) : scheduler_(scheduler) {}

  /// For a fiber: sleeps until `time`, or until one of `flags` is set.
  static void await_any(Scheduler& scheduler, const std::vector<SimulatedFlag*>& flags, Duration time) {
    if (std::ranges::any_of(flags, &SimulatedFlag::is_set)) time = scheduler.now();
    Scheduler::Fiber* const sleeper = &scheduler.running();
    for (SimulatedFlag* flag : flags) flag->sleepers_.push_back(sleeper);
    scheduler.sleep_until(time);
    for (SimulatedFlag* flag : flags) std::erase(flag->sleepers_, sleeper);
  }

  void set() override {
    set_ = true;
    for (Scheduler::Fiber* sleeper : sleepers_) scheduler_.wake(*sleeper);
  }
  void clear() override { set_ = false; }
  bool is_set() override { return set_; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }

private:
  Scheduler& scheduler_;
  std::vector<Scheduler::Fiber*> sleepers_;
  bool set_ = false;
};

class SimulatedTask final : public Task {
public:
  SimulatedTask(Scheduler& scheduler, std::function<void()> work) : scheduler_(scheduler), ended_(scheduler) {
    scheduler.spawn(scheduler.now(), [this, work = std::move(work)] {
      work();
      ended_.set();
    });
  }
  SimulatedTask(const SimulatedTask&) = delete;
  SimulatedTask& operator=(const SimulatedTask&) = delete;
  ~SimulatedTask() override { SimulatedFlag::await_any(scheduler_, {&ended_}, Duration::max()); }

private:
  Scheduler& scheduler_;
  SimulatedFlag ended_;
};

}  // namespace holdfast::testing
