#include "net/json_fields.h"

#include <nlohmann/json.hpp>

#include "base/json.h"

namespace holdfast {

std::map<std::string, std::string> json_fields(std::string_view text) {
  const auto document = parse_json(text);
  std::map<std::string, std::string> fields;
  if (!document.is_object()) return fields;
  for (const auto& [name, value] : document.items()) {
    if (value.is_string()) fields[name] = value.get<std::string>();
    if (value.is_number()) fields[name] = value.dump();
  }
  return fields;
}

}  // namespace holdfast
