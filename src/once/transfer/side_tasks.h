#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

#include "base/runtime.h"
#include "base/stream.h"

namespace holdfast {

/// A few tasks that work beside their owner. The owner gives the pulse whenever it waits for them, and is
/// thrown the first of their failures.
class SideTasks {
public:
  /// `place` is below the number of places, and no other work has it meanwhile. `pulse` throws once the work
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
