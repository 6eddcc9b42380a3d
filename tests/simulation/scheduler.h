#pragma once

#include <ucontext.h>

#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "base/random.h"
#include "base/time.h"

namespace holdfast::testing {

class SeededRandom final : public Random {
public:
  explicit SeededRandom(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t next() override { return engine_(); }
  int below(int limit) { return static_cast<int>(next() % limit); }
  bool one_in(int odds) { return odds > 0 && below(odds) == 0; }
  Duration between(Duration least, Duration most) { return least + up_to(most - least); }

private:
  std::mt19937_64 engine_;
};

/// Runs ordinary blocking code in simulated time, one fiber at a time, in an order that a seed fixes.
class Scheduler {
public:
  Scheduler();
  ~Scheduler();

  /// The true time since the start, which no simulated process can read.
  [[nodiscard]] Duration now() const { return now_; }

  void at(Duration time, std::function<void()> action);
  void spawn(Duration time, std::function<void()> body);

  struct Fiber;
  [[nodiscard]] Fiber& running() const { return *running_; }

  /// For a fiber: lets everything else run until `time`, or until it is woken.
  void sleep_until(Duration time);

  /// Ends the sleep of a fiber now, after whatever else is due now.
  void wake(Fiber& fiber);

  /// Until nothing is left to do. Rethrows the first exception that left a fiber.
  void run();

private:
  using Agenda = std::multimap<Duration, std::function<void()>>;

  static void enter_fiber();
  void resume(Fiber& fiber);

  Duration now_{};
  Agenda agenda_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  Fiber* running_ = nullptr;
  ucontext_t home_{};
  std::exception_ptr escaped_;
};

}  // namespace holdfast::testing
