#pragma once

#include <optional>
#include <string>

#include "base/clock.h"
#include "os/process_table.h"

namespace holdfast {

/// Set once the program that started this one, such as a job's runner, has ended. It wakes no sleeper, and
/// is noticed when the clock next looks. Where no such program is visible, as in a container, it is never
/// set.
class SupervisorGone final : public Event {
public:
  /// Watches the nearest ancestor that is neither a shell nor a wrapper around this process. A wrapper is
  /// known by having been started with the same value of the variable `marker`.
  explicit SupervisorGone(const std::string& marker);

  bool is_set() override;
  [[nodiscard]] std::vector<WaitHandle> handles() const override { return {}; }

private:
  std::optional<ProcessEntry> supervisor_;
};

}  // namespace holdfast
