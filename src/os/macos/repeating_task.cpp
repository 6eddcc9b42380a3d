#include "os/macos/repeating_task.h"

#include "os/system.h"

namespace holdfast {

RepeatingTask::RepeatingTask(Duration first_pause, std::function<Duration()> step)
    : task_(real_tasks().start([this, first_pause, repeated = std::move(step)] {
        for (Duration pause = first_pause; pause_for(pause);) pause = repeated();
      })) {}

RepeatingTask::~RepeatingTask() {
  const std::lock_guard lock(mutex_);
  is_ending_ = true;
  ending_.notify_all();
}

bool RepeatingTask::pause_for(Duration pause) {
  std::unique_lock lock(mutex_);
  return !ending_.wait_for(lock, pause, [this] { return is_ending_; });
}

}  // namespace holdfast
