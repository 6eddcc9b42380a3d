#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

namespace holdfast {

/// Something that the operating system can wait for. Only `os/` knows what the number means.
enum class WaitHandle : std::intptr_t {};

/// Something that can end a sleep early: a signal, a child's exit, a changed record.
class Event {
public:
  virtual ~Event() = default;

  /// Never blocks. It must use up whatever made a handle ready, or return true. Otherwise the sleeper spins.
  virtual bool is_set() = 0;

  /// A sleeper calls `is_set` again whenever one of these is ready.
  [[nodiscard]] virtual std::vector<WaitHandle> handles() const = 0;
};

using Events = std::vector<Event*>;

inline bool any_set(const Events& events) { return std::ranges::any_of(events, &Event::is_set); }

inline std::vector<WaitHandle> handles_of(const Events& events) {
  std::vector<WaitHandle> all;
  for (const Event* event : events) std::ranges::copy(event->handles(), std::back_inserter(all));
  return all;
}

inline Events operator+(Events first, const Events& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace holdfast
