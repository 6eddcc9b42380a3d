#include "run/waiting_log.h"

#include <fmt/core.h>

#include <utility>

#include "base/duration.h"
#include "base/text.h"
#include "lock/descriptions.h"

namespace holdfast {
namespace {

constexpr std::size_t most_holders_shown = 5;
constexpr std::size_t most_holders_remembered = 100;

std::string describe_holder(const Party& holder, const LockStatus& status) {
  const StoreTime now = status.now;
  std::string text = describe(holder);
  if (status.slots.are_told_apart()) text += " with " + describe_entries(holder.slots);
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

/// Empty if that is not known, as for an advisory lock.
std::string when_first_hold_ends(const LockStatus& status) {
  const Party* first = first_hold_to_end(status);
  if (first == nullptr || !first->expires || *first->expires <= status.now) return {};
  return fmt::format("\n  Unless it is renewed or released, {} ends at {}, in {}.",
                     status.holders.size() == 1 ? "that hold" : "the first of those holds",
                     format_rfc3339(*first->expires),
                     format_duration(std::chrono::ceil<std::chrono::seconds>(*first->expires - status.now)));
}

}  // namespace

const Party* first_hold_to_end(const LockStatus& status) {
  const auto first = std::ranges::min_element(
      status.holders, {}, [](const Party& holder) { return holder.expires.value_or(StoreTime::max()); });
  return first == status.holders.end() ? nullptr : &*first;
}

std::string why_it_is_busy(const Busy& busy, bool with_end) {
  const LockStatus& status = busy.status;
  std::vector<std::string> lines;
  if (status.freeze) lines.push_back(fmt::format("It is {}.", describe(*status.freeze, status.now)));
  if (!status.freeze || !status.holders.empty())
    lines.push_back(describe_holders(status) + (with_end ? when_first_hold_ends(status) : ""));
  if (busy.count > 1) lines.push_back(fmt::format("This caller needs {} at once.", busy.count));
  if (const auto& ahead = busy.largest_ahead)
    lines.push_back(fmt::format("An earlier waiter needs {} at once, and goes first: {}.", ahead->count,
                                describe(*ahead)));
  if (busy.passed_by)
    lines.push_back(fmt::format("A later caller goes first, by its priority or sequence: {}.",
                                describe_with_rank(*busy.passed_by)));
  return join(lines, "\n  ");
}

std::string describe_holders(const LockStatus& status) {
  const auto& holders = status.holders;
  if (holders.empty()) return "Nobody holds it, but others are ahead.";
  if (holders.size() == 1) return fmt::format("It is held by {}.", describe_holder(holders.front(), status));
  std::string text = fmt::format("It is held by these {}:", holders.size());
  for (std::size_t index = 0; index < std::min(holders.size(), most_holders_shown); ++index) {
    text += "\n  " + describe_holder(holders[index], status);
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

bool WaitingLog::sees_for_the_first_time(const std::string& id) {
  return seen_ids_.size() < most_holders_remembered && seen_ids_.insert(id).second;
}

void WaitingLog::note(const Busy& busy) {
  const LockStatus& status = busy.status;
  std::string state = status.name + describe_place(busy);
  for (const Party& holder : status.holders) {
    state += holder.id + (holder.eviction ? "!" : "");
    if (sees_for_the_first_time(holder.id)) waited_for_.push_back(in_the_way_of(holder, describe));
  }
  if (const auto& freeze = status.freeze) {
    const InTheWay frozen = in_the_way_of(*freeze);
    state += frozen.id;
    if (sees_for_the_first_time(frozen.id)) waited_for_.push_back(frozen);
  }
  if (const auto& passer = busy.passed_by) {
    state += passer->id;
    if (sees_for_the_first_time(passer->id))
      waited_for_.push_back(in_the_way_of(*passer, describe_with_rank));
  }

  const Instant now = runtime_.clock.now();
  const std::string waiting = fmt::format("Waiting for {}{}", quote(status.name), describe_place(busy));
  const std::string so_far =
      fmt::format(" ({} so far)", format_duration(std::chrono::floor<std::chrono::seconds>(waited())));
  // The moment between two holders is not worth a line, unless it lasts.
  const bool changed = state != last_state_ && (!status.holders.empty() || status.freeze || !last_printed_);
  const bool reminder_due = !draw_live_line_ && last_printed_ && now >= *last_printed_ + 1min;
  if (changed || reminder_due) {
    // The end of a lease says nothing of how long its holder will work.
    const bool ends_are_fixed = std::ranges::all_of(status.holders, &Party::is_reservation);
    runtime_.log.info(
        fmt::format("{}{}. {}", waiting, waited() >= 1s ? so_far : "", why_it_is_busy(busy, ends_are_fixed)));
    last_printed_ = now;
    last_state_ = state;
  }
  if (busy.suits_waiters && !std::exchange(has_warned_of_crowd_, true)) {
    runtime_.log.warning(fmt::format(
        "More than {} callers wait for {}, which is more than this store suits. Its host may start to refuse "
        "requests.\n  Start fewer jobs at once, or keep this lock in S3 or a SQL database.",
        *busy.suits_waiters, quote(status.name)));
  }
  if (draw_live_line_) draw_live_line_(waiting + so_far);
}

}  // namespace holdfast
