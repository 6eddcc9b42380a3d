#pragma once

#include <memory>
#include <string>

#include "lock/lock.h"
#include "lock/request.h"
#include "stores/sql/shared_connection.h"

namespace holdfast {

/// Stands in for the advisory half of a hold that has only the record. It holds nothing, but it is not
/// granted while the advisory lock has a holder that `request` may not work beside, such as dblock. The lock
/// must not outlive `server` or `connection`.
std::unique_ptr<Lock> new_advisory_gate(const SqlServer& server, SharedConnection& connection,
                                        const std::string& name, const LockRequest& request);

}  // namespace holdfast
