#include "lock/queue/pools.h"

#include <fmt/core.h>

#include "base/limits.h"
#include "base/text.h"
#include "lock/descriptions.h"
#include "lock/queue/dead_waiters.h"
#include "lock/queue/history.h"
#include "lock/queue/rules.h"
#include "lock/queue/slots.h"

namespace holdfast {
namespace {

/// How many removed entries `status` shows, and for how long.
constexpr std::size_t most_removed_entries = 20;
constexpr Duration memory_of_a_removed_entry = std::chrono::days(30);
constexpr std::size_t longest_remover = 200;

/// Empty if nobody holds or waits.
std::string who_uses(Record& record, const Moment& now) {
  drop_abandoned_queue(record, now);
  if (!record.holders.empty()) return describe(record.holders.front().identity) + " holds it";
  return record.waiters.empty() ? "" : describe(record.waiters.front().identity) + " waits for it";
}

void require_stored_pool(const Record& record) {
  if (record.slots.is_stored) return;
  throw Error(Fault::usage, fmt::format("{} has no stored pool, so nothing was changed.", quote(record.name)),
              "Check the name and the store. `holdfast pool add NAME ENTRY...` makes one.");
}

void start_pool(Record& record, const std::vector<std::string>& entries, const Moment& now) {
  const Slots slots{entries.size(), entries, /*is_stored=*/true};
  if (same_slots(record.slots, slots)) {
    record.slots = slots;
    return;
  }
  if (const std::string user = who_uses(record, now); !user.empty()) {
    throw Error(Fault::busy,
                fmt::format("{} is in use with {}, so nothing was changed: {}.", quote(record.name),
                            describe(record.slots), user),
                record.slots.pool.empty()
                    ? "Try again when nobody holds it or waits."
                    : "First add just those entries, and then change the pool. Or wait until it is idle.");
  }
  replace_slots(record, slots);
}

void add_entries(Record& record, const std::vector<std::string>& entries) {
  for (const std::string& entry : entries) {
    if (!record.slots.has_entry(entry)) continue;
    throw Error(
        Fault::usage,
        fmt::format("The pool {} has {} already, so nothing was changed.", quote(record.name), quote(entry)),
        "Add only new entries. `holdfast status NAME` lists the pool.");
  }
  if (record.slots.count + entries.size() > limits::slots) {
    throw Error(Fault::usage,
                fmt::format("The pool {} would have {} entries, and the limit is {}. Nothing was changed.",
                            quote(record.name), record.slots.count + entries.size(), limits::slots),
                "Remove some first, or split the pool.");
  }
  std::ranges::copy(entries, std::back_inserter(record.slots.pool));
  record.slots.count = record.slots.pool.size();
}

[[noreturn]] void refuse_unknown_entry(const Record& record, const std::string& entry) {
  const auto earlier = std::ranges::find(record.removed_entries, entry, &RemovedEntry::entry);
  const auto nearest = nearest_text(entry, record.slots.pool);
  std::string fix = "`holdfast status NAME` lists the pool.";
  if (earlier != record.removed_entries.end()) {
    fix = describe(*earlier) + ".";
  } else if (nearest) {
    fix = fmt::format("The nearest is {}. {}", quote(*nearest), fix);
  }
  throw Error(
      Fault::usage,
      fmt::format("The pool {} has no entry {}, so nothing was changed.", quote(record.name), quote(entry)),
      fix);
}

void remove_entries(Record& record, const PoolOrder& order, const Moment& now) {
  require_stored_pool(record);
  for (const std::string& entry : order.entries) {
    if (!record.slots.has_entry(entry)) refuse_unknown_entry(record, entry);
  }
  const std::string by = shorten(describe(order.by), longest_remover);
  for (const std::string& entry : order.entries) {
    std::erase(record.slots.pool, entry);
    record.removed_entries.push_back({entry, by, order.reason, whole_milliseconds(now.guess)});
  }
  keep_latest(record.removed_entries, most_removed_entries);
  record.slots.count = record.slots.pool.size();
  // A waiter for more entries than are left could never have them. It is refused at its next look.
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return waiter.count > record.slots.count; });
}

/// Waiters prevent this too: they expect an entry, and must not be given the slot of an ordinary lock.
void drop_pool(Record& record, const Moment& now) {
  require_stored_pool(record);
  if (const std::string user = who_uses(record, now); !user.empty()) {
    throw Error(
        Fault::busy,
        fmt::format("The pool {} is in use, so it was not dropped: {}.", quote(record.name), user),
        "Try again when nobody holds it or waits. To let nobody else in until then, remove its entries.");
  }
  replace_slots(record, {});
  record.removed_entries.clear();
}

}  // namespace

HistoryEntry change_pool(Record& record, const PoolOrder& order, const Moment& now) {
  // Time is applied first, so that a turn that comes by this change is dated from now.
  advance_to(record, now);
  HistoryEntry entry{
      .kind = HistoryEntry::Kind::pool,
      .party = {.identity = order.by, .since = whole_milliseconds(now.guess), .slots = order.entries},
      .reason = order.reason};
  switch (order.change) {
    case PoolChange::add:
      if (record.slots.is_stored) {
        add_entries(record, order.entries);
      } else {
        start_pool(record, order.entries, now);
      }
      std::erase_if(record.removed_entries,
                    [&](const RemovedEntry& removed) { return record.slots.has_entry(removed.entry); });
      entry.outcome = HistoryEntry::Outcome::added;
      break;
    case PoolChange::remove:
      remove_entries(record, order, now);
      entry.outcome = HistoryEntry::Outcome::removed;
      break;
    case PoolChange::drop:
      entry.party.slots = record.slots.pool;
      drop_pool(record, now);
      entry.outcome = HistoryEntry::Outcome::dropped;
      break;
  }
  advance_to(record, now);
  entry.party.count = entry.party.slots.size();
  return add_to_history(record, std::move(entry));
}

bool is_fulfilled(const Record& record, const PoolOrder& order) {
  if (order.change == PoolChange::drop) return !record.slots.is_stored;
  return record.slots.is_stored && std::ranges::all_of(order.entries, [&](const std::string& entry) {
           return record.slots.has_entry(entry) == (order.change == PoolChange::add);
         });
}

void forget_old_removed_entries(Record& record, const Moment& now) {
  std::erase_if(record.removed_entries, [&](const RemovedEntry& removed) {
    return now.earliest - removed.at >= memory_of_a_removed_entry;
  });
}

}  // namespace holdfast
