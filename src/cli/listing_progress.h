#pragma once

#include <fmt/core.h>

#include <functional>

#include "cli/terminal_log.h"

namespace holdfast {

/// Gives what `list(on_progress)` does. Meanwhile a terminal shows how many of `what` have been read.
template <typename List>
auto list_with_progress(TerminalLog& log, std::string_view what, const std::string& store_label,
                        const List& list) {
  if (!log.can_draw_live_line()) return list(std::function<void(std::size_t)>());
  auto found = list([&](std::size_t read) {
    log.draw_live_line(fmt::format("Listing the {}: {} read so far from {}", what, read, store_label));
  });
  log.draw_live_line("");
  return found;
}

}  // namespace holdfast
