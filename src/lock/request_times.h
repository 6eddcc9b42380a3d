#pragma once

#include <algorithm>
#include <array>

#include "base/time.h"

namespace holdfast {

/// How long the latest few requests took. The quickest of them stands for the link, since a request may also
/// have waited for a connection, for credentials or for a stall.
class RequestTimes {
public:
  void add(Duration time) {
    if (count_ == 0) latest_.fill(time);
    latest_.at(count_++ % latest_.size()) = time;
  }

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] Duration quickest() const { return std::ranges::min(latest_); }

private:
  std::array<Duration, 3> latest_{};
  std::size_t count_ = 0;
};

}  // namespace holdfast
