#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "base/tasks.h"
#include "base/time.h"

namespace holdfast {

/// Calls a function again and again in a task of its own, until it is destroyed. It takes no descriptor.
class RepeatingTask {
public:
  /// `step` must not throw. It returns the pause until its next call.
  RepeatingTask(Duration first_pause, std::function<Duration()> step);
  RepeatingTask(const RepeatingTask&) = delete;
  RepeatingTask& operator=(const RepeatingTask&) = delete;
  ~RepeatingTask();

private:
  /// False if the task is to end.
  bool pause_for(Duration pause);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool is_ending_ = false;
  std::unique_ptr<Task> task_;
};

}  // namespace holdfast
