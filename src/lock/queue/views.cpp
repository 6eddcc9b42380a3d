#include "lock/queue/views.h"

#include "lock/queue/ended_holds.h"

namespace holdfast {
namespace {

template <typename Entry>
Party party_of_entry(const Entry& entry) {
  return {.id = entry.id,
          .identity = entry.identity,
          .since = entry.since,
          .shared = entry.shared,
          .owner = entry.owner,
          .sequence = entry.sequence};
}

}  // namespace

ProtocolName protocol_of(bool has_classic_half) {
  return has_classic_half ? ProtocolName::both : ProtocolName::queue;
}

Party party_of(const Waiter& waiter) {
  Party party = party_of_entry(waiter);
  party.priority = waiter.priority;
  return party;
}

LockStatus status_of(const Record& record, const Moment& now) {
  LockStatus status{.name = record.name,
                    .now = now.guess,
                    .slots = record.slots,
                    .freeze = record.freeze,
                    .thaw = record.thaw,
                    .groups = record.groups};
  for (const Holder& holder : record.holders) {
    Party& party = status.holders.emplace_back(party_of_entry(holder));
    party.expires = end_of(holder);
    party.fence = holder.fence;
    party.slot = record.slots.label(holder.slot);
    party.eviction = holder.eviction;
    party.protocol = protocol_of(holder.classic);
    party.is_reservation = !holder.watched;
  }
  for (const Waiter& waiter : record.waiters) status.waiters.push_back(party_of(waiter));
  return status;
}

FoundHold found_hold(const Key& key, const Holder& holder) {
  return {key, protocol_of(holder.classic), has_watchers(holder), holder.reentered};
}

}  // namespace holdfast
