#pragma once

#include <string>
#include <string_view>

#include "base/time.h"

namespace holdfast {

/// Far enough from overflow that any sum of times is safe.
inline constexpr Duration longest_duration = std::chrono::days(36500);

enum class BareNumber { refused, seconds };

/// Go's form plus days and weeks, in any letter case, with spaces or unit words. Throws a usage error that
/// names `option` for anything ambiguous.
Duration parse_duration(std::string_view text, std::string_view option,
                        BareNumber bare = BareNumber::refused);

/// For people, in at most two units: 250ms, 4.2s, 3m 20s, 2d 5h.
std::string format_duration(Duration duration);

}  // namespace holdfast
