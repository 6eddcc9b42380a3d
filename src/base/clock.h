#pragma once

#include "base/deadline.h"
#include "base/event.h"
#include "base/time.h"

namespace holdfast {

class Clock {
public:
  virtual ~Clock() = default;

  virtual Instant now() = 0;
  virtual WallTime wall() = 0;

  /// Returns at `until`, or as soon as one of `events` is set.
  virtual void sleep_until(Instant until, const Events& events) = 0;
};

}  // namespace holdfast
