#pragma once

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/tasks.h"

namespace holdfast {

/// All that the locking code takes from its surroundings, so that a simulation can replay it from a seed.
struct Runtime {
  Clock& clock;
  Random& random;
  /// Any task may write to it.
  Log& log;
  Tasks& tasks;
};

}  // namespace holdfast
