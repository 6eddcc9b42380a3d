#pragma once

#include <algorithm>
#include <cstddef>

#include "base/time.h"

namespace holdfast {

/// How long the requests of one attempt may take. Each request has a time of its own, so an attempt of many
/// requests over a slow link is not cut short, while one request that hangs still ends soon.
class Deadline {
public:
  /// A request gets one more second for this many bytes, which is a link of half a megabit.
  static constexpr std::size_t slowest_bytes_a_second = std::size_t{64} << 10;

  /// Every request ends by `end`, whenever it starts.
  Deadline(Instant end) : end_(end) {}

  static Deadline for_each_request(Duration timeout) { return {timeout, never}; }

  /// The same, except that no request goes on past `end`.
  [[nodiscard]] Deadline at_latest(Instant end) const { return {each_request_, std::min(end_, end)}; }

  /// When a request that starts at `start`, and moves `bytes`, has to end.
  [[nodiscard]] Instant of_request(Instant start, std::size_t bytes = 0) const {
    if (!each_request_) return end_;
    const Duration for_its_size =
        Duration(1s) * static_cast<Duration::rep>(bytes) / static_cast<Duration::rep>(slowest_bytes_a_second);
    return std::min(end_, start + *each_request_ + for_its_size);
  }

  [[nodiscard]] Instant end() const { return end_; }

private:
  Deadline(std::optional<Duration> each_request, Instant end) : each_request_(each_request), end_(end) {}

  std::optional<Duration> each_request_;
  Instant end_;
};

}  // namespace holdfast
