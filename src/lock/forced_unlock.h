#pragma once

#include <string>
#include <vector>

#include "lock/lock_store.h"

namespace holdfast {

struct Unlocked {
  StoreTime now;
  std::vector<Party> freed;
  /// They keep the lock until they have stopped, and at the latest until `expires`.
  std::vector<Party> told_to_stop;
  /// As in `LockStatus`.
  bool never_used = false;
};

/// Evicts whoever holds the lock at the first look, and never a successor. Waiters keep their places.
Unlocked unlock_by_force(const LockStore& store, const std::string& name, const Eviction& eviction,
                         bool at_once);

}  // namespace holdfast
