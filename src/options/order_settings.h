// The options that say who goes next, and whose a reservation is. A bad one is a usage error.
#pragma once

#include <optional>
#include <string>

#include "lock/request.h"
#include "options/options.h"

namespace holdfast {

std::int64_t read_priority(const Options& options);

/// In a workflow, its group has a default.
std::optional<Sequence> read_sequence(const Options& options);

/// It comes from `owner` or HOLDFAST_OWNER, and is empty if there is none.
std::string read_owner(const Options& options);

/// Nothing if a re-run must not take over the reservation that `request` asks for.
std::optional<JobAttempt> read_job_attempt(const Options& options, const LockRequest& request);

}  // namespace holdfast
