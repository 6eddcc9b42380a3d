// The commands that a script gives the runner by printing them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace holdfast {

/// Both parts point into the line.
struct PrintedCommand {
  std::string_view properties;
  std::string_view escaped_data;
  /// The form ##[name properties]data, and not ::name properties::data.
  bool older_form = false;

  [[nodiscard]] std::string data() const;
  /// Empty if there is none. `name` is in lower case.
  [[nodiscard]] std::string property(std::string_view name) const;
};

/// The command called `name`, which is in lower case, if the runner would find it in `line`.
std::optional<PrintedCommand> find_command(std::string_view line, std::string_view name);

/// Calls `visit(line, end)` for each line as the runner sees them: `end` is a CR, an LF or, at the last,
/// empty.
template <typename Visit>
void for_each_log_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    const std::string_view end = text.substr(line.size(), 1);
    visit(line, end);
    text.remove_prefix(line.size() + end.size());
  }
}

}  // namespace holdfast
