// What the classic locks on S3 and DynamoDB share. Their old clients judge expiry by their own clocks.
#pragma once

#include <algorithm>

#include "base/runtime.h"
#include "lock/status.h"

namespace holdfast {

/// How far an old client's clock may be from the store's. Our holds are written as ending this much later
/// than they do, and theirs are respected for this much longer than they say.
inline constexpr Duration old_clock_allowance = 2s;

/// A holder that counts `ttl` from before the request that gave `date` has stopped by this whole second.
/// During that request, the store's clock was at most `date + resolution`.
inline StoreTime classic_end(StoreTime date, Duration ttl, Duration resolution = 1s) {
  return std::chrono::ceil<std::chrono::seconds>(date + resolution + ttl);
}

/// With no queue, a waiter looks less often the longer it has waited, and out of step with the others.
inline Duration classic_pause(Duration waited, Duration time_left, const LockRequest& request,
                              Random& random) {
  const Duration usual = std::max<Duration>(std::min(waited / 4, time_left), 200ms);
  const Duration longest = std::min(usual, request.longest_poll_at({}));
  return longest - random.up_to(longest / 4);
}

}  // namespace holdfast
