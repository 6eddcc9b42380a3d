#pragma once

#include <fmt/core.h>

#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "run/exit_code.h"

namespace holdfast {

/// Logs "Could not `verb` NAME" for each name that has an error, and calls `report` with the index and the
/// outcome of each other one. `report` gives an exit code or throws. The first code that is not 0 is
/// returned.
template <typename Outcome, typename Report>
int report_each(Log& log, std::string_view verb, const std::vector<std::string>& names,
                const std::vector<std::variant<Outcome, Error>>& outcomes, Report report) {
  int first_code = 0;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const int code = exit_code_of(log, [&] {
      if (const auto* error = std::get_if<Error>(&outcomes[index]))
        throw Error(error->fault(),
                    fmt::format("Could not {} {}. {}", verb, quote(names[index]), error->what()));
      return report(index, std::get<Outcome>(outcomes[index]));
    });
    if (first_code == 0) first_code = code;
  }
  return first_code;
}

}  // namespace holdfast
