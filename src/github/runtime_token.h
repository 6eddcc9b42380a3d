#pragma once

#include <optional>
#include <string_view>

#include "base/time.h"

namespace holdfast {

/// How much longer the runner's token for a job is valid, which is the job's timeout and ten minutes. Nothing
/// if `token` is no JWT with an expiry.
std::optional<Duration> time_left_of_token(std::string_view token, WallTime now);

}  // namespace holdfast
