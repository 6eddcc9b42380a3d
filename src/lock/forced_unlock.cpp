#include "lock/forced_unlock.h"

#include <fmt/core.h>

#include "base/retry.h"
#include "base/text.h"
#include "lock/inspection.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

constexpr Duration unlock_timeout = 30s;

void evict_in_record(StoredRecord& stored, const std::vector<std::string>& ids, const Eviction& eviction,
                     bool at_once, const Runtime& runtime) {
  retry(runtime, unlock_timeout, [&](Deadline deadline) {
    if (!stored.known()) stored.read(deadline);
    Record record = stored.record();
    evict(record, ids, eviction, at_once, stored.moment());
    if (record.holders == stored.record().holders) return;
    if (stored.write(std::move(record), false, deadline) == WriteOutcome::applied) return;
    throw Error(Fault::overloaded, fmt::format("Other writers kept changing {} first.", stored.location()),
                "Try again.");
  });
}

void free_classic_half(const LockStore& store, const std::string& name, const Holder& holder) {
  if (!holder.classic || !store.backend().classic) return;
  ClassicStore& classic = *store.backend().classic;
  retry(store.runtime(), unlock_timeout, [&](Deadline deadline) {
    const LockStatus status = classic.inspect(name, {holder.id}, deadline);
    if (const Party* half = find_entry(status.holders, holder.id)) classic.evict(name, *half, deadline);
  });
}

void refuse_to_evict_without_notice(const std::string& name, const Party& holder) {
  throw Error(
      Fault::usage,
      fmt::format(
          "{} is held by {} as a classic lock, which cannot keep the next holder out while that one stops.",
          quote(name), describe(holder.identity)),
      "Nothing was changed. Make sure that it has stopped, then add --now.");
}

}  // namespace

Unlocked unlock_by_force(const LockStore& store, const std::string& name, const Eviction& eviction,
                         bool at_once) {
  refuse_bad_names({name});
  StoredRecord stored(*store.backend().records, name, store.runtime());
  const LockStatus classic = read_both_halves(stored, store, name);
  Record before = stored.record();
  advance_to(before, stored.moment());
  // One that has the record but waits for the classic lock is still a waiter.
  std::erase_if(before.holders,
                [&](const Holder& holder) { return find_entry(classic.waiters, holder.id) != nullptr; });
  std::vector<Party> classic_only = classic.holders;
  std::erase_if(classic_only,
                [&](const Party& party) { return find_entry(before.holders, party.id) != nullptr; });
  if (!classic_only.empty() && !at_once) refuse_to_evict_without_notice(name, classic_only.front());

  std::vector<std::string> ids(before.holders.size());
  std::ranges::transform(before.holders, ids.begin(), &Holder::id);
  // The entries go first, so that a holder that looks in between learns who evicted it and why.
  if (!ids.empty()) evict_in_record(stored, ids, eviction, at_once, store.runtime());
  for (const Holder& holder : before.holders) {
    if (find_entry(stored.record().holders, holder.id) == nullptr) free_classic_half(store, name, holder);
  }
  for (const Party& holder : classic_only) {
    retry(store.runtime(), unlock_timeout,
          [&](Deadline deadline) { store.backend().classic->evict(name, holder, deadline); });
  }

  Unlocked unlocked{
      .now = stored.moment().guess, .freed = std::move(classic_only), .never_used = classic.never_used};
  const LockStatus after = status_of(stored.record(), stored.moment());
  for (const Party& holder : status_of(before, stored.moment()).holders) {
    if (const Party* stopping = find_entry(after.holders, holder.id)) {
      unlocked.told_to_stop.push_back(*stopping);
    } else {
      unlocked.freed.push_back(holder);
    }
  }
  return unlocked;
}

}  // namespace holdfast
