#pragma once

#include <string>

#include "cli/commands.h"
#include "lock/lock_store.h"

namespace holdfast {

/// The URL that the options give, or else that of the default folder.
std::string store_url_of(const Invocation& invocation);

LockStore open_store(const Invocation& invocation);

}  // namespace holdfast
