#pragma once

#include <algorithm>
#include <vector>

#include "base/time.h"

namespace holdfast {

/// Something that can end a sleep early: a signal, a child's exit, a changed record.
class Event {
public:
  virtual ~Event() = default;

  /// Never blocks. It must drain what is readable or return true, or else the sleeper would spin.
  virtual bool is_set() = 0;

  /// `is_set` is asked again whenever one of these becomes readable.
  [[nodiscard]] virtual std::vector<int> descriptors() const = 0;
};

using Events = std::vector<Event*>;

inline bool any_set(const Events& events) { return std::ranges::any_of(events, &Event::is_set); }

inline Events operator+(Events first, const Events& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Clock {
public:
  virtual ~Clock() = default;

  virtual Instant now() = 0;
  virtual WallTime wall() = 0;

  /// Returns at `until`, or as soon as one of `events` is set.
  virtual void sleep_until(Instant until, const Events& events) = 0;
};

}  // namespace holdfast
