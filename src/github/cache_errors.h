// What goes wrong with the Actions cache, and what to do about it.
#pragma once

#include <string_view>

#include "base/error.h"

namespace holdfast {

Error no_cache_token();
Error no_cache_version_2(std::string_view evidence);
Error cache_for_each_runner();
Error cache_reserves_twice();
Error not_a_cache_service(std::string_view evidence);
Error cache_not_readable();
Error cache_not_writable();
Error cache_rate_limited();

/// For a 200 that says `ok: false`.
Error cache_refusal(std::string_view message);

/// For a status that the caller did not expect.
Error cache_error(int status, std::string_view message);

}  // namespace holdfast
