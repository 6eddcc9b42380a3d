#pragma once

#include "os/windows/win32.h"

namespace holdfast {

/// For a new file or pipe that this user owns and that nobody else may open.
SECURITY_ATTRIBUTES* for_this_user_only();

bool is_owned_by_this_user(const Handle& object);

bool runs_as_this_user(DWORD process_id);

}  // namespace holdfast
