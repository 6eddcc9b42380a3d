#include "cli/terminal_log.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"
#include "os/descriptor.h"
#include "os/system.h"

namespace holdfast {
namespace {

/// The CLI often runs in a workflow step, where the runner obeys `::` at the start of a line and `##[`
/// anywhere.
std::string inert_line(const std::string& line) {
  std::string text = printable(line);
  for (auto at = text.find("##["); at != std::string::npos; at = text.find("##[", at))
    text.insert(at + 2, " ");
  if (trim(text).starts_with("::")) text.insert(text.find("::"), "> ");
  return text;
}

}  // namespace

void TerminalLog::write(Level level, std::string_view message) {
  if (level < least_) return;
  draw_live_line("");
  std::string text = level == Level::warning ? "holdfast: warning: " : "holdfast: ";
  for (const auto& line : split(message, "\n")) text += inert_line(line) + "\n";
  write_all(STDERR_FILENO, text);
}

bool TerminalLog::can_draw_live_line() const {
  const bool in_foreground = tcgetpgrp(STDERR_FILENO) == getpgrp();
  return least_ == Level::info && in_foreground && environment("TERM").value_or("dumb") != "dumb" &&
         !environment("CI");
}

void TerminalLog::draw_live_line(const std::string& line) {
  if (line == live_line_) return;
  live_line_ = line;
  // Wrapping is off while it is drawn, since only the last row of a wrapped line could be redrawn.
  write_all(STDERR_FILENO,
            line.empty() ? "\r\x1b[K" : fmt::format("\r\x1b[K\x1b[?7l{}\x1b[?7h", printable(line)));
}

}  // namespace holdfast
