#pragma once

#include <memory>

#include "lock/lock.h"
#include "stores/sql/shared_connection.h"

namespace holdfast {

/// The advisory lock of the hold that `key` stands for, which is on another process's connection. If the hold
/// is `recorded`, a release ends that connection. If not, a key can only show that the hold is over.
/// The lock must not outlive `server` or `connection`.
std::unique_ptr<Lock> new_foreign_advisory_lock(const SqlServer& server, SharedConnection& connection,
                                                const Key& key, bool recorded);

}  // namespace holdfast
