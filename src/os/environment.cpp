#include <cstdlib>

#include "os/system.h"

namespace holdfast {

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

bool is_set_but_empty(const std::string& variable) {
  return std::getenv(variable.c_str()) != nullptr && !environment(variable);
}

std::vector<std::string> variables_named_like(std::string_view prefix) {
  std::vector<std::string> names;
  for (const std::string& entry : environment_entries()) {
    if (entry_starts_with(entry, prefix)) names.push_back(entry.substr(0, entry.find('=')));
  }
  return names;
}

}  // namespace holdfast
