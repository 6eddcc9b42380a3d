#pragma once

#include <cstddef>

#include "base/time.h"

namespace holdfast {

/// How fast a store is. The rules take this as a value, and never ask which store it is.
struct StorePace {
  Duration default_lease = 60s;
  /// The shortest time from the start of one look at a record to the start of the next.
  Duration quickest_poll = 20ms;
  /// The time allowed for a waiter to read that its turn has come, and to write its grant.
  Duration time_to_write = 2s;
  /// The store refuses a write that comes sooner than this after the last one to the same record.
  Duration between_writes{};
  /// Callers reach it over a network, so some may be much further from it than others.
  bool is_remote = true;
  /// How many connections one caller uses at most, to overlap its requests for several names.
  std::size_t connections = 8;
};

}  // namespace holdfast
