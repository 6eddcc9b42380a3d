#pragma once

#include <string>
#include <vector>

#include "lock/status.h"

namespace holdfast {

/// For people: a heading, and a row for each holder and waiter.
std::string status_table(const LockStatus& status, bool colour);

std::string status_json(const LockStatus& status);
std::string status_json(const std::vector<LockStatus>& statuses);

}  // namespace holdfast
