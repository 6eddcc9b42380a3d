#include "os/process_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "os/system.h"

namespace holdfast {

std::string describe(const ProcessEntry& process) {
  if (process.program.empty()) return fmt::format("process {}", process.id);
  return fmt::format("{} ({})", printable(process.program), process.id);
}

std::string entry_starting_with(std::string_view prefix, const std::vector<std::string>& environment) {
  const auto entry =
      std::ranges::find_if(environment, [&](const auto& text) { return entry_starts_with(text, prefix); });
  return entry == environment.end() ? "" : *entry;
}

bool was_started_with_our(const std::string& variable, int id) {
  const auto value = environment(variable);
  return value && std::ranges::count(starting_environment(id), variable + "=" + *value) > 0;
}

}  // namespace holdfast
