#pragma once

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"

namespace holdfast {

/// All that the locking code takes from its surroundings, so that a simulation can replay it from a seed.
struct Runtime {
  Clock& clock;
  Random& random;
  Log& log;
};

}  // namespace holdfast
