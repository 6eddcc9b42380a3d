#pragma once

#include <map>
#include <string>
#include <string_view>

namespace holdfast {

/// The strings and numbers at the top of a JSON object, as text. None if `text` is anything else.
std::map<std::string, std::string> json_fields(std::string_view text);

}  // namespace holdfast
