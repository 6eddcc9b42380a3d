#include <fmt/core.h>

#include "base/text.h"
#include "cli/status_views.h"
#include "cli/text_table.h"
#include "github/actions_log.h"
#include "lock/descriptions.h"

namespace holdfast {
namespace {

std::string status_summary(const LockStatus& status) {
  std::string text = status.holders.empty() ? "is free" : "is held";
  if (status.freeze) text = status.holders.empty() ? "is frozen" : "is frozen, and still held";
  if ((status.slots.count > 1 || status.slots.is_stored) && !status.holders.empty())
    text += fmt::format(" in {} of {} slots", status.slots.count - status.free_slots().size(),
                        status.slots.count);
  if (status.slots.count == 0 && !status.freeze) text = "has no entries left";
  if (!status.waiters.empty()) text += fmt::format(", with {} waiting", status.waiters.size());
  return text;
}

std::string pool_notes(const LockStatus& status) {
  const Slots& slots = status.slots;
  std::string notes;
  // The pool that callers give means nothing once they have gone.
  if (!slots.pool.empty() && (slots.is_stored || !status.holders.empty())) {
    const auto free = status.free_slots();
    notes += fmt::format("  Its {} has {} {}. Free: {}.\n", slots.is_stored ? "stored pool" : "callers' pool",
                         slots.count, slots.count == 1 ? "entry" : "entries",
                         free.empty() ? "none" : describe_entries(free, free.size()));
  }
  for (const RemovedEntry& removed : status.removed_entries)
    notes += fmt::format("  {}.\n", describe(removed));
  return notes;
}

std::string status_notes(const LockStatus& status) {
  std::string notes = pool_notes(status);
  if (status.freeze) notes += fmt::format("  It is {}.\n", describe(*status.freeze, status.now));
  if (const HistoryEntry* last = status.holders.empty() ? status.last_hold() : nullptr) {
    notes += fmt::format("  The last hold ended {} ago ({}), after {}. Its holder was {}\n",
                         time_between(last->end(), status.now), describe(last->outcome),
                         time_between(last->start(), last->end()), describe(last->party));
  }
  for (const GroupMark& mark : status.groups) {
    notes += fmt::format("  The newest grant was {}, to {} at {}.\n", describe(mark.highest),
                         describe(mark.granted_to), format_rfc3339(mark.granted_at));
  }
  return notes;
}

std::string state_of_holder(const Party& holder) {
  if (holder.eviction) return "stopping";
  if (holder.is_reservation) return holder.shared ? "reserved to share" : "reserved";
  return holder.shared ? "shares" : "holds";
}

std::string end_of_hold(const Party& holder, StoreTime now) {
  if (!holder.expires) return "-";
  std::string left = time_between(now, holder.expires);
  // A classic lock does not say which kind of end it has.
  if (holder.protocol == ProtocolName::classic) return left;
  return left + (holder.has_lease ? " (lease)" : " (fixed end)");
}

/// Whether any work goes on under the hold.
std::string note_on_holder(const Party& holder, const LockStatus& status) {
  std::vector<std::string> notes;
  if (holder.overdue_since) {
    notes.push_back(
        fmt::format("renewal {} late, may be dead", time_between(holder.overdue_since, status.now)));
  } else if (holder.unused_since) {
    notes.push_back("no job for " + time_between(holder.unused_since, status.now));
  } else if (holder.jobs > 0) {
    notes.push_back(
        fmt::format("{} working", holder.jobs == 1 ? "1 job" : fmt::format("{} jobs", holder.jobs)));
  } else if (holder.has_lease) {
    notes.emplace_back("working");
  }
  const auto is_removed = [&](const std::string& entry) { return !status.slots.has_entry(entry); };
  if (status.slots.is_stored && std::ranges::any_of(holder.slots, is_removed))
    notes.emplace_back("entry removed");
  return join(notes, ", ");
}

/// Why it waits.
std::string note_on_waiter(const LockStatus& status, std::size_t place) {
  const Party& waiter = status.waiters[place];
  if (waiter.overdue_since)
    return fmt::format("silent for {}, may be dead", time_between(waiter.overdue_since, status.now));
  if (status.freeze) return "for the freeze to end";
  const std::string needs = waiter.count > 1 ? fmt::format("needs {}, ", waiter.count) : "";
  if (place > 0) return fmt::format("{}behind #{}", needs, place);
  if (status.holders.empty()) return "its turn has come";
  if (status.slots.are_told_apart())
    return fmt::format("needs {}, {} free", waiter.count, status.free_slots().size());
  if (status.holders.size() > 1) return fmt::format("for {} holders", status.holders.size());
  return status.holders.front().id.empty() ? "for the holder" : "for " + short_id(status.holders.front().id);
}

std::vector<TextRow> status_rows(const LockStatus& status) {
  std::vector<TextRow> rows;
  for (const Party& holder : status.holders) {
    std::string who = describe_with_rank(holder);
    if (holder.eviction)
      who +=
          fmt::format(", evicted by {}{}", printable(holder.eviction->by), saying(holder.eviction->reason));
    rows.push_back({holder.eviction || holder.overdue_since ? Ink::red : Ink::green,
                    {state_of_holder(holder), short_id(holder.id), time_between(holder.since, status.now),
                     end_of_hold(holder, status.now),
                     status.slots.are_told_apart() ? describe_entries(holder.slots) : "",
                     note_on_holder(holder, status), who}});
  }
  for (std::size_t place = 0; place < status.waiters.size(); ++place) {
    const Party& waiter = status.waiters[place];
    rows.push_back({Ink::yellow,
                    {fmt::format("waits #{}{}", place + 1, waiter.shared ? " to share" : ""),
                     short_id(waiter.id), time_between(waiter.since, status.now), "", "",
                     note_on_waiter(status, place), describe_with_rank(waiter)}});
  }
  return rows;
}

}  // namespace

std::string status_table(const LockStatus& status, bool colour, const std::optional<KeyState>& key) {
  return fmt::format("{} {}.\n", inked(Ink::bold, defuse_commands(quote(status.name)), colour),
                     status_summary(status)) +
         defuse_commands((key ? fmt::format("  As a run-once key: {}\n", describe(*key)) : "") +
                         status_notes(status)) +
         text_table({"STATE", "ID", "AGE", "LEFT", "SLOT", "NOTE", "WHO"}, status_rows(status), colour);
}

}  // namespace holdfast
