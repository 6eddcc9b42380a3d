#pragma once

#include <string>
#include <vector>

namespace holdfast {

struct SummaryRow {
  std::string heading;
  std::vector<std::string> lines;
};

/// A table for a step summary, in which all text stays text. Rows with no lines are left out.
std::string summary_table(const std::vector<SummaryRow>& rows);

}  // namespace holdfast
