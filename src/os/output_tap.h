#pragma once

#include <atomic>
#include <thread>

#include "base/clock.h"
#include "base/stream.h"
#include "os/posix/descriptor.h"

namespace holdfast {

/// Passes a command's stream on as it comes, and shows it to a listener. It has a thread of its own, so that
/// a slow reader cannot hold up a renewal. As an event, it is set once it has finished.
class OutputTap final : public Event {
public:
  /// `listener` is called on that thread, and must not throw.
  OutputTap(int destination, Sink listener);
  OutputTap(const OutputTap&) = delete;
  OutputTap& operator=(const OutputTap&) = delete;
  ~OutputTap() override;

  /// For the command to write to.
  [[nodiscard]] int input() const { return data_.write_end.get(); }

  /// Has it finish with what was written so far. A daemon that the command left may keep the pipe open.
  void wind_down() const;

  bool is_set() override { return finished_; }
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {finish_.read_end.handle()}; }

private:
  void pump();
  void pass_on_what_is_waiting();

  int destination_;
  Sink listener_;
  Pipe data_;
  Pipe wind_down_;
  Pipe finish_;
  std::atomic<bool> finished_ = false;
  std::thread thread_;
};

}  // namespace holdfast
