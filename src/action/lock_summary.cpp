#include "action/lock_summary.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "github/summary_table.h"

namespace holdfast {
namespace {

std::vector<std::string> first_few(std::vector<std::string> lines) {
  constexpr std::size_t most = 5;
  if (lines.size() <= most) return lines;
  lines[most] = fmt::format("and {} more", lines.size() - most);
  lines.resize(most + 1);
  return lines;
}

}  // namespace

std::string format_summary(const LockSummary& summary, const HiddenWords& hidden) {
  std::vector<SummaryRow> rows{{"Lock", summary.names},
                               {"Waited", {format_duration(summary.waited)}},
                               {"Waited for", first_few(summary.waited_for)}};
  if (summary.held) rows.push_back({"Held", {format_duration(*summary.held)}});
  rows.push_back({"Outcome", {summary.outcome}});
  const InTheWay& other = summary.in_the_way;
  rows.push_back({"In the way", {other.who, other.link}});
  rows.push_back({"Reason", {other.reason}});
  if (other.until) rows.push_back({"Until", {format_rfc3339(*other.until)}});
  for (auto& [heading, lines] : rows) {
    std::erase(lines, "");
    for (std::string& line : lines) line = hidden.hide(line);
  }
  return summary_table(rows);
}

}  // namespace holdfast
