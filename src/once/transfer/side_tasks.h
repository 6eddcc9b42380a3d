#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "base/runtime.h"
#include "base/stream.h"

namespace holdfast {

/// A few tasks that work beside the one that owns them. Whenever the owner waits for them, it calls its own
/// pulse, and throws the first exception that any of them has thrown.
class SideTasks {
public:
  /// `place` numbers the task from 0, and no two that run at once have the same. `pulse` throws once the work
  /// is no longer wanted.
  using Work = std::function<void(std::size_t place, const Pulse& pulse)>;

  SideTasks(std::size_t places, Pulse owners_pulse, const Runtime& runtime);
  SideTasks(const SideTasks&) = delete;
  SideTasks& operator=(const SideTasks&) = delete;

  /// Ends the work that is under way, at its next pulse, and waits for that.
  ~SideTasks();

  /// Waits for a free place. If no task can be started, the owner does the work.
  void start(Work work);

  void wait_for_all();

  /// `is_ready` is asked again whenever a work ends or calls `announce`.
  void wait_until(const std::function<bool()>& is_ready);
  void announce() { news_->set(); }

private:
  struct Place {
    std::atomic<bool> is_busy = false;
    std::unique_ptr<Task> task;
  };

  void run_in(std::size_t place, const Work& work);

  Runtime runtime_;
  Pulse owners_pulse_;
  std::unique_ptr<Flag> news_;
  std::atomic<bool> is_unwanted_ = false;
  std::mutex failing_;
  std::exception_ptr failure_;
  std::vector<Place> places_;
};

}  // namespace holdfast
