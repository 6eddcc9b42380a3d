#pragma once

#include <vector>

#include "lock/diagnostics.h"
#include "lock/lock_store.h"

namespace holdfast {

/// The probes that show whether `store` is reachable, permitted and safe, in the order in which to run them.
/// They touch only the scratch name, and must not outlive `store`.
std::vector<Probe> plan_check(LockStore& store, const Identity& identity, bool create);

}  // namespace holdfast
