#pragma once

#include <mutex>
#include <optional>

#include "once/transfer/progress_meter.h"

namespace holdfast {

/// What is sent, fetched or tried again at a time. A block takes 17 s at 4 Mbit/s.
inline constexpr std::uint64_t transfer_block_bytes = std::uint64_t{8} << 20;

/// One connection cannot fill a fast link to a store that is far away.
inline constexpr std::size_t blocks_at_once = 4;

/// It is at least 1.
std::size_t count_blocks(std::uint64_t size, std::uint64_t block_bytes);

/// The retries of one upload or download. Its timeout counts from a failure, and starts again whenever any
/// part gets further, so a transfer of any length outlasts any number of short faults. Any task may use it.
class Transfer {
public:
  Transfer(Duration timeout, ProgressMeter& progress, const Runtime& runtime)
      : timeout_(timeout), progress_(progress), runtime_(runtime) {}

  /// Calls `attempt` until it ends without an error that may pass, or the timeout has run out.
  void keep_trying(const Pulse& pulse, const std::function<void()>& attempt);

  void note_advance();

  [[nodiscard]] ProgressMeter& progress() const { return progress_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

private:
  bool has_failed_for_too_long();

  Duration timeout_;
  ProgressMeter& progress_;
  Runtime runtime_;
  std::mutex mutex_;
  std::optional<Instant> failing_since_;
};

void sleep_with_pulses(Instant until, const Pulse& pulse, Clock& clock);

}  // namespace holdfast
