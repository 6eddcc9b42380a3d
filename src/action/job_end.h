#pragma once

#include <cstdint>

#include "base/clock.h"
#include "base/message.h"

namespace holdfast {

/// It is set once a job can no longer be running: its runner has ended, or it is past the longest time that
/// it could have. It wakes no sleeper, and is noticed when the clock next looks.
class JobEnd final : public Event {
public:
  /// For the process that the runner started, which alone can be sure of its ancestors.
  static JobEnd of_this_step(Clock& clock);

  /// These pass it to another process.
  [[nodiscard]] std::string as_field() const;
  JobEnd(Clock& clock, MessageReader fields);

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }

private:
  explicit JobEnd(Clock& clock) : clock_(clock) {}

  Clock& clock_;
  /// Zero where the runner is out of sight, as from a job's container.
  int runner_ = 0;
  std::int64_t runner_start_time_ = 0;
  Instant latest_;
};

}  // namespace holdfast
