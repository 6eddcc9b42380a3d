#pragma once

#include <string>

#include "lock/identity.h"

namespace holdfast {

/// This caller, as others will see it: the job's link and actor in GitHub Actions, else the user and host.
Identity own_identity(const std::string& context);

/// It is the same in every step of one job of a workflow, and empty outside workflows.
std::string own_job_token();

}  // namespace holdfast
