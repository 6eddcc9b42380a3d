#include "once/transfer/progress_meter.h"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast {
namespace {

constexpr Duration before_first_bar = 1s;
constexpr Duration between_bars = 200ms;
constexpr Duration before_first_line = 5s;
constexpr Duration between_lines = 15s;
constexpr std::uint64_t bar_width = 20;

/// As in 52.3 MB.
std::string format_size(std::uint64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size < 1e6) return fmt::format("{:.0f} kB", size / 1e3);
  return size < 1e9 ? fmt::format("{:.1f} MB", size / 1e6) : fmt::format("{:.2f} GB", size / 1e9);
}

}  // namespace

ProgressMeter::ProgressMeter(std::string activity, FindTotal total, Audience audience, const Runtime& runtime)
    : activity_(std::move(activity)),
      find_total_(std::move(total)),
      audience_(std::move(audience)),
      runtime_(runtime),
      started_(runtime.clock.now()),
      next_showing_(started_ + (audience_.draw_live_line ? before_first_bar : before_first_line)) {}

ProgressMeter::~ProgressMeter() {
  if (audience_.draw_live_line) audience_.draw_live_line("");
}

void ProgressMeter::show_if_due() {
  audience_.check_cancelled();
  const Instant now = runtime_.clock.now();
  if (now < next_showing_) return;
  next_showing_ = now + (audience_.draw_live_line ? between_bars : between_lines);
  if (!total_) total_ = find_total_();
  if (!total_) return;

  const auto done = static_cast<std::uint64_t>(std::max<std::int64_t>(done_, 0));
  const std::string figures =
      fmt::format("{}{}, {}/s", format_size(done), *total_ > 0 ? " of " + format_size(*total_) : "",
                  format_size(done * 1000 / to_milliseconds(now - started_)));
  if (!audience_.draw_live_line) return runtime_.log.info(fmt::format("{}: {}.", activity_, figures));
  const std::uint64_t filled = *total_ > 0 ? std::min(bar_width, done * bar_width / *total_) : 0;
  audience_.draw_live_line(
      fmt::format("{} [{:-<{}}] {}", activity_, std::string(filled, '#'), bar_width, figures));
}

}  // namespace holdfast
