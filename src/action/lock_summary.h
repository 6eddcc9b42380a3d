#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "github/hidden_words.h"
#include "run/not_acquired.h"

namespace holdfast {

/// What the job's summary page says of one lock step.
struct LockSummary {
  std::vector<std::string> names;
  Duration waited{};
  std::vector<std::string> waited_for;
  std::optional<Duration> held;
  std::string outcome;
  /// Only for a step that did not get the lock.
  InTheWay in_the_way;
};

std::string format_summary(const LockSummary& summary, const HiddenWords& hidden);

}  // namespace holdfast
