#include "cli/terminal_log.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"
#include "github/actions_log.h"
#include "os/posix/descriptor.h"
#include "os/system.h"

namespace holdfast {

void TerminalLog::write(Level level, std::string_view message) {
  if (level < least_) return;
  draw_live_line("");
  // The CLI often runs in a workflow step, whose runner obeys commands in what it prints.
  write_all(STDERR_FILENO, fmt::format("holdfast: {}{}\n", level == Level::warning ? "warning: " : "",
                                       defuse_commands(message)));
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
