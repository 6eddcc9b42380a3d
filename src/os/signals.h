#pragma once

#include <optional>
#include <vector>

#include "base/clock.h"

namespace holdfast {

/// While it lives, the signals that ask a process to end (INT, TERM, HUP, QUIT) are queued here instead.
/// One that was ignored at the start, as under `nohup`, stays ignored. At most one lives in a process.
class EndSignals final : public Event {
public:
  EndSignals();
  EndSignals(const EndSignals&) = delete;
  EndSignals& operator=(const EndSignals&) = delete;
  ~EndSignals() override;

  /// Set while a signal is queued.
  bool is_set() override;
  [[nodiscard]] std::vector<int> descriptors() const override;

  /// Removes the oldest signal from the queue.
  std::optional<int> take();
};

}  // namespace holdfast
