#pragma once

#include <string>

#include "lock/identity.h"

namespace holdfast {

/// This caller, as others will see it: the job's link and actor in GitHub Actions, else the user and host.
Identity own_identity(const std::string& context);

}  // namespace holdfast
