#include "run/waiting_log.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/text.h"

namespace holdfast {
namespace {

constexpr std::size_t most_holders_shown = 5;
constexpr std::size_t most_holders_remembered = 100;

std::string describe_holder(const Party& holder, StoreTime now) {
  std::string text = describe(holder.identity);
  if (holder.since) {
    text +=
        fmt::format(" since {} ({})", format_rfc3339(*holder.since), format_duration(now - *holder.since));
  }
  if (holder.eviction) text += ", who has been told to stop";
  return text;
}

std::string describe_place(const Busy& busy) {
  return busy.place ? fmt::format(", place {} in the queue", *busy.place) : "";
}

}  // namespace

std::string describe_holders(const LockStatus& status) {
  const auto& holders = status.holders;
  if (holders.empty()) return "Nobody holds it, but others are ahead.";
  if (holders.size() == 1)
    return fmt::format("It is held by {}.", describe_holder(holders.front(), status.now));
  std::string text = fmt::format("It is held by these {}:", holders.size());
  for (std::size_t index = 0; index < std::min(holders.size(), most_holders_shown); ++index) {
    text += "\n  " + describe_holder(holders[index], status.now);
  }
  if (holders.size() > most_holders_shown)
    text += fmt::format("\n  and {} more", holders.size() - most_holders_shown);
  return text;
}

WaitingLog::WaitingLog(const Runtime& runtime, std::function<void(const std::string&)> draw_live_line)
    : runtime_(runtime), draw_live_line_(std::move(draw_live_line)), started_(runtime.clock.now()) {}

WaitingLog::~WaitingLog() {
  if (draw_live_line_) draw_live_line_("");
}

void WaitingLog::note(const Busy& busy) {
  const LockStatus& status = busy.status;
  std::string state = status.name + describe_place(busy);
  for (const Party& holder : status.holders) {
    state += holder.id + (holder.eviction ? "!" : "");
    if (seen_ids_.size() < most_holders_remembered && seen_ids_.insert(holder.id).second) {
      waited_for_.push_back(holder.identity);
    }
  }

  const Instant now = runtime_.clock.now();
  const std::string waiting = fmt::format("Waiting for {}{}", quote(status.name), describe_place(busy));
  const std::string so_far =
      fmt::format(" ({} so far)", format_duration(std::chrono::floor<std::chrono::seconds>(waited())));
  // The moment between two holders is not worth a line, unless it lasts.
  const bool changed = state != last_state_ && (!status.holders.empty() || !last_printed_);
  const bool reminder_due = !draw_live_line_ && last_printed_ && now >= *last_printed_ + 1min;
  if (changed || reminder_due) {
    runtime_.log.info(
        fmt::format("{}{}. {}", waiting, waited() >= 1s ? so_far : "", describe_holders(status)));
    last_printed_ = now;
    last_state_ = state;
  }
  if (draw_live_line_) draw_live_line_(waiting + so_far);
}

}  // namespace holdfast
