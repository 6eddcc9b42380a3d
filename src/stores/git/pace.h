#pragma once

#include "lock/store_pace.h"

namespace holdfast::git {

/// GitHub recommends at most 6 pushes a minute and 15 reads a second for one repository, and a push can take
/// a second. So a holder renews once a minute, and only the first waiter looks often.
inline constexpr StorePace pace{.default_lease = 3min,
                                .quickest_poll = 250ms,
                                .longest_poll = 30s,
                                .poll_for_each_place = 1s,
                                .between_check_ins = 1min,
                                .between_renewals = 20s,
                                .shortest_try = 1s,
                                .time_to_write = 10s,
                                .connections = 4,
                                .most_waiters = 20};

/// A listing fetches each record, and leaves a third of the reads to those who wait meanwhile.
inline constexpr Duration between_fetches_of_a_listing = 100ms;

}  // namespace holdfast::git
