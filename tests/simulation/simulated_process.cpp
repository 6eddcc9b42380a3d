#include "simulation/simulated_process.h"

namespace holdfast::testing {

SimulatedProcess::SimulatedProcess(Scheduler& scheduler, SeededRandom& random, const ProcessFaults& faults)
    : scheduler_(scheduler),
      random_(random),
      faults_(faults),
      boot_(random.between(1min, 1000h)),
      skew_(random.between(-faults.skew, faults.skew)),
      rate_(faults.skew > 0s ? 1 + (random.below(1001) - 500) / 1e6 : 1) {}

Instant SimulatedProcess::now() {
  // A process can be stopped between any two lines, not only where it waits.
  maybe_freeze(20);
  return boot_ + std::chrono::floor<Duration>(scheduler_.now() * rate_);
}

WallTime SimulatedProcess::wall() { return as_wall_time(simulated_epoch) + scheduler_.now() + skew_; }

Duration SimulatedProcess::true_time(Instant instant) const {
  if (instant == never) return Duration::max();
  return std::chrono::ceil<Duration>((instant - boot_) / rate_) + 1us;
}

void SimulatedProcess::sleep_until(Instant until, const Events& events) {
  Duration wake = std::min(true_time(until), faults_.dies_at);
  std::vector<SimulatedFlag*> flags;
  for (Event* event : events) {
    if (const auto* alarm = dynamic_cast<const Alarm*>(event)) wake = std::min(wake, alarm->time());
    if (auto* flag = dynamic_cast<SimulatedFlag*>(event)) flags.push_back(flag);
  }
  SimulatedFlag::await_any(scheduler_, flags, wake);
  maybe_freeze(1);
}

std::unique_ptr<Task> SimulatedProcess::start(std::function<void()> work) {
  return std::make_unique<SimulatedTask>(scheduler_, [work = std::move(work)] {
    try {
      work();
    } catch (const Crash&) {
      return;
    }
  });
}

void SimulatedProcess::block_until(Duration time) {
  scheduler_.sleep_until(std::min(time, faults_.dies_at));
  maybe_freeze(1);
}

void SimulatedProcess::maybe_freeze(int rarity) {
  if (scheduler_.now() >= faults_.frozen_from && scheduler_.now() < faults_.frozen_until) {
    scheduler_.sleep_until(faults_.frozen_until);
  }
  if (scheduler_.now() < faults_.until && random_.one_in(faults_.freeze_one_in * rarity)) {
    scheduler_.sleep_until(scheduler_.now() + random_.up_to(faults_.longest_freeze));
  }
  if (scheduler_.now() >= faults_.dies_at) throw Crash();
}

void SimulatedProcess::write(Level level, std::string_view message) {
  said_ += message;
  if (level >= Level::warning) warnings_.emplace_back(message);
}

}  // namespace holdfast::testing
