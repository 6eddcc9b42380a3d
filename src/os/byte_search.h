#pragma once

#include <string_view>

namespace holdfast {

/// Whether `part` occurs in `text`. It uses the system's search, which on gigabytes of text is many times
/// faster than `std::string_view::find`.
bool holds_bytes(std::string_view text, std::string_view part);

}  // namespace holdfast
