#include "lock/queue/views.h"

#include "lock/queue/dead_waiters.h"
#include "lock/queue/ended_holds.h"
#include "lock/queue/history.h"

namespace holdfast {
namespace {

Party party_of_holder(const Holder& holder, const Moment& now) {
  Party party = party_of_entry(holder);
  party.expires = end_of(holder);
  party.fence = holder.fence;
  party.slots = holder.slots;
  party.count = holder.slots.size();
  party.eviction = holder.eviction;
  party.protocol = protocol_of(holder.classic);
  party.is_reservation = !holder.watched;
  party.has_lease = has_lease(holder);
  party.jobs = holder.borrowers.size();
  if (!has_watchers(holder)) party.unused_since = holder.last_used.value_or(holder.since);
  // The hold is in doubt only if all who renew it are late.
  std::optional<StoreTime> late_at = party.has_lease ? holder.late_at : std::nullopt;
  for (const Borrower& borrower : holder.borrowers) late_at = std::max(late_at, borrower.late_at);
  if (late_at && now.earliest >= *late_at) party.overdue_since = late_at;
  return party;
}

}  // namespace

ProtocolName protocol_of(bool has_classic_half) {
  return has_classic_half ? ProtocolName::both : ProtocolName::queue;
}

Party party_of(const Waiter& waiter) {
  Party party = party_of_entry(waiter);
  party.protocol = ProtocolName::queue;
  party.priority = waiter.priority;
  party.count = waiter.count;
  return party;
}

LockStatus holders_in(const Record& record, const Moment& now) {
  LockStatus status{.name = record.name, .now = now.guess, .slots = record.slots, .freeze = record.freeze};
  for (const Holder& holder : record.holders) status.holders.push_back(party_of_holder(holder, now));
  return status;
}

LockStatus status_of(const Record& record, const Moment& now) {
  LockStatus status = holders_in(record, now);
  for (const Waiter& waiter : record.waiters) {
    Party& party = status.waiters.emplace_back(party_of(waiter));
    if (is_overdue(record, waiter, now)) party.overdue_since = awaited_since(waiter);
  }
  status.groups = record.groups;
  status.removed_entries = record.removed_entries;
  status.history = history_up_to(record, now);
  return status;
}

FoundHold found_hold(const Key& key, const Holder& holder) {
  return {key, protocol_of(holder.classic), has_watchers(holder), holder.reentered};
}

}  // namespace holdfast
