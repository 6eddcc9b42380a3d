#pragma once

#include <string_view>

#include "base/time.h"

namespace holdfast {

/// RFC 3339, or a date with the year first and an optional time: `2027-01-04`, `2027-01-04 09:00`. Without a
/// zone it is local time. Throws a usage error that names `option` for anything ambiguous.
WallTime parse_date_and_time(std::string_view text, std::string_view option);

}  // namespace holdfast
