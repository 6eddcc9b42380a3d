// How often a job asks. A repository gets 200 reservations and 1,500 lookups a minute, and 1,000 REST
// requests an hour, so the legs of a large matrix each take less. Half is left for other uses where that can
// be done.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/time.h"

namespace holdfast {

struct Pace {
  /// From 0.
  std::int64_t leg = 0;
  std::int64_t legs = 1;

  [[nodiscard]] bool goes_first() const { return legs <= 64 || leg < 8; }

  /// How long to leave a reservation to the legs before this one.
  [[nodiscard]] Duration stagger() const { return goes_first() ? 0s : (leg - 7) * 500ms; }

  [[nodiscard]] Duration between_looks(Duration waited) const {
    if (waited < 5s && legs <= 16) return 500ms;
    return std::max<Duration>(2200ms, legs * 100ms);
  }

  /// How long a claim may stay out of sight before this leg tests whether anybody is running under it.
  [[nodiscard]] Duration trust_in_unseen_claim() const { return goes_first() ? 20s : 130s; }

  [[nodiscard]] Duration between_job_checks() const {
    return leg < 4 ? 30s : std::clamp<Duration>(legs * 5s, 30s, 5min);
  }
};

}  // namespace holdfast
