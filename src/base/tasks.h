// Work that goes on beside its caller: a thread in production, and one more stack in the simulation.
//
// The simulation may switch tasks at any call to the clock. So a task never calls the clock, or a store,
// while it has a mutex that another task uses.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "base/event.h"

namespace holdfast {

/// An event that one task sets to wake another. Any task may call any of its functions.
class Flag : public Event {
public:
  virtual void set() = 0;
  virtual void clear() = 0;
};

/// Its destructor waits until the task's function has returned.
class Task {
public:
  virtual ~Task() = default;
};

class Tasks {
public:
  virtual ~Tasks() = default;

  /// `work` must not throw. Signals never interrupt it.
  [[nodiscard]] virtual std::unique_ptr<Task> start(std::function<void()> work) = 0;

  virtual std::unique_ptr<Flag> new_flag() = 0;
};

/// Runs the first of `works` on the caller's task and the others beside it, and returns when all have ended.
/// If any threw, it throws what the earliest in the list did.
void run_together(Tasks& tasks, const std::vector<std::function<void()>>& works);

}  // namespace holdfast
