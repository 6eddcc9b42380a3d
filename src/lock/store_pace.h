#pragma once

#include <cstddef>

#include "base/limits.h"
#include "base/time.h"

namespace holdfast {

/// How fast a store is. The rules take this as a value, and never ask which store it is.
struct StorePace {
  Duration default_lease = 60s;
  /// The shortest time from the start of one look at a record to the start of the next.
  Duration quickest_poll = 20ms;
  /// The longest, unless the caller gives its own.
  Duration longest_poll = 5s;
  /// A waiter pauses at least this long for each waiter that is ahead of it, however many slots there are.
  Duration poll_for_each_place{};
  /// A waiter that keeps others from a free slot writes this often, to show that it is alive. If it dies just
  /// after that, they wait for this long plus the time that skipping it takes. At the usual pace, that sum
  /// must stay under 20 s.
  Duration between_check_ins = 6s;
  /// Default leases are lengthened until all holders of a lock together renew only once in this time.
  Duration between_renewals{};
  /// A back-off after a lost race lasts for several tries. A try is a read and a write, or this if that is
  /// longer.
  Duration shortest_try = 2ms;
  /// The time allowed for a waiter to read that its turn has come, and to write its grant.
  Duration time_to_write = 2s;
  /// The store refuses a write that comes sooner than this after the last one to the same record.
  Duration between_writes{};
  /// Callers reach it over a network, so some may be much further from it than others.
  bool is_remote = true;
  /// How many connections one caller uses at most, to overlap its requests for several names.
  std::size_t connections = 8;
  /// A caller that has this many waiters ahead of it is told to use another store.
  std::size_t most_waiters = limits::waiters;
};

}  // namespace holdfast
