#include "github/summary_table.h"

#include <fmt/core.h>

#include "base/text.h"

namespace holdfast {
namespace {

std::string as_html_text(std::string_view text) {
  constexpr std::string_view markup = "&<>[]*`|";
  std::string html;
  for (const char byte : printable(text)) {
    const bool plain = markup.find(byte) == std::string_view::npos;
    html += plain ? std::string(1, byte) : fmt::format("&#{};", static_cast<int>(byte));
  }
  return html;
}

}  // namespace

// Markdown is not read inside a block of HTML, which only a blank line ends. Inside <code>, GitHub makes no
// links, mentions or emoji either.
std::string summary_table(const std::vector<SummaryRow>& rows) {
  std::string html = "\n<table>\n";
  for (const auto& [heading, lines] : rows) {
    if (lines.empty()) continue;
    std::vector<std::string> cells;
    cells.reserve(lines.size());
    for (const std::string& line : lines) cells.push_back(fmt::format("<code>{}</code>", as_html_text(line)));
    html += fmt::format("<tr><th align=\"left\">{}</th><td>{}</td></tr>\n", as_html_text(heading),
                        join(cells, "<br>"));
  }
  return html + "</table>\n\n";
}

}  // namespace holdfast
