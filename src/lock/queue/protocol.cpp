#include "lock/queue/protocol.h"

#include <fmt/core.h>

#include <map>

#include "base/retry.h"
#include "base/text.h"
#include "lock/listing.h"
#include "lock/queue/dead_waiters.h"
#include "lock/queue/endings.h"
#include "lock/queue/format.h"
#include "lock/queue/freezes.h"
#include "lock/queue/pools.h"
#include "lock/queue/removed_callers.h"
#include "lock/queue/reservations.h"
#include "lock/queue/sequences.h"
#include "lock/queue/views.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

LockStatus living_in(Record record, const Moment& now) {
  advance_to(record, now);
  drop_abandoned_queue(record, now);
  return status_of(record, now);
}

StoredRecord::Change change_for(bool at_once) {
  return at_once ? StoredRecord::Change::forced : StoredRecord::Change::ordinary;
}

std::optional<FoundHold> trace_of(const Key& key, const Record& record) {
  if (const Holder* holder = find_entry(record.holders, key.id)) return found_hold(key, *holder);
  if (const EndedHold* ended = find_entry(record.ended, key.id))
    return FoundHold{key, protocol_of(ended->classic)};
  if (place_of(record, key.id)) return FoundHold{key, ProtocolName::queue};
  return std::nullopt;
}

}  // namespace

void QueueProtocol::refuse(const std::string& store, const std::vector<std::string>& names,
                           const LockRequest& request) const {
  refuse_bad_advisory_key(store, /*store_has_them=*/false, names, request);
}

std::unique_ptr<Lock> QueueProtocol::new_lock(const std::string& name, const std::string& id,
                                              const LockRequest& request) {
  return new_entry(name, id, request, {});
}

std::unique_ptr<Lock> QueueProtocol::adopt(const Key& key, const std::optional<std::string>& borrower) {
  return adopt_entry(key, borrower);
}

std::unique_ptr<QueueLock> QueueProtocol::new_entry(const std::string& name, const std::string& id,
                                                    const LockRequest& request, QueueLock::HasHalf has_half) {
  return std::make_unique<QueueLock>(records_, name, id, request, has_half, runtime_);
}

std::unique_ptr<QueueLock> QueueProtocol::adopt_entry(const Key& key,
                                                      const std::optional<std::string>& borrower) {
  return std::make_unique<QueueLock>(records_, key, borrower, runtime_);
}

void QueueProtocol::read_if_permitted(const std::function<void()>& reading) const {
  try {
    reading();
  } catch (const Error& error) {
    if (error.transient() || required_) throw;
  }
}

StoredRecord QueueProtocol::read(const std::string& name) {
  StoredRecord stored(records_, name, runtime_);
  read_if_permitted([&] {
    retry(runtime_, first_contact_timeout, [&](Deadline deadline) { stored.read(deadline); });
    stored.throw_if_denied();
  });
  return stored;
}

StoredRecord QueueProtocol::read_latest(const std::string& name) {
  StoredRecord stored = read(name);
  stored.confirm_while([] { return true; });
  return stored;
}

std::optional<FoundHold> QueueProtocol::find(const Key& key) {
  StoredRecord stored = read(key.name);
  stored.confirm_while([&] { return !trace_of(key, stored.record()); });
  return trace_of(key, stored.record());
}

OwnersHolds QueueProtocol::find_by_owner(const std::string& name, const std::string& owner) {
  // A read that lags could show none of the owner's holds, or an earlier one.
  const StoredRecord stored = read_latest(name);
  OwnersHolds found{.status = status_in(stored)};
  for (const Party& living : found.status.holders) {
    if (living.owner != owner) continue;
    const Holder& holder = *find_entry(stored.record().holders, living.id);
    // Releasing a hold that is still being taken would only make its caller take it again.
    if (is_being_taken(holder, stored.moment())) {
      found.waiting.push_back(living);
    } else {
      found.keys.push_back(key_of(stored.record(), holder));
    }
  }
  std::ranges::copy_if(found.status.waiters, std::back_inserter(found.waiting),
                       [&](const Party& waiter) { return waiter.owner == owner; });
  std::erase_if(found.status.holders,
                [&](const Party& holder) { return find_entry(found.waiting, holder.id) != nullptr; });
  return found;
}

void QueueProtocol::change(StoredRecord& stored, const std::function<void(Record&)>& rule,
                           StoredRecord::Change kind) {
  retry(runtime_, operation_timeout, [&](Deadline deadline) { stored.update(rule, kind, deadline); });
}

Frozen QueueProtocol::freeze(const std::string& name, const FreezeOrder& order) {
  StoredRecord stored = read(name);
  const LockStatus before = status_in(stored);
  Freeze freeze{order.by, order.reason, whole_milliseconds(before.now), order.until};
  if (order.expires) freeze.until = whole_milliseconds(before.now + *order.expires);
  if (freeze.until && *freeze.until <= before.now) {
    throw Error(Fault::usage,
                fmt::format("By the store's clock it is {}, so {} has passed. {} was not frozen.",
                            format_rfc3339(before.now), format_rfc3339(*freeze.until), quote(name)),
                "Give a later moment, and check this machine's clock.");
  }
  Frozen frozen{.never_used = before.never_used};
  change(stored, [&](Record& record) {
    // A write whose reply was lost has put this very freeze there.
    if (record.freeze == freeze) return;
    frozen.earlier = is_frozen(record, stored.moment()) ? record.freeze : std::nullopt;
    frozen.is_new = set_freeze(record, freeze, stored.moment());
  });
  frozen.status = status_in(stored);
  return frozen;
}

Unfrozen QueueProtocol::unfreeze(const std::string& name, const Identity& by, const std::string& reason) {
  StoredRecord stored = read_latest(name);
  const LockStatus before = status_in(stored);
  if (const auto& seen = before.freeze) {
    const Eviction order{describe(by), reason};
    change(stored, [&](Record& record) { lift_freeze(record, *seen, order, stored.moment()); });
  }
  return {before.freeze, status_in(stored)};
}

LockStatus QueueProtocol::forget_group(const std::string& name, const std::string& group) {
  StoredRecord stored = read_latest(name);
  LockStatus before = status_in(stored);
  change(stored, [&](Record& record) { holdfast::forget_group(record, group); });
  return before;
}

PoolChanged QueueProtocol::change_pool(const std::string& name, const PoolOrder& order) {
  StoredRecord stored = read(name);
  const bool is_new = !stored.record().slots.is_stored;
  std::vector<HistoryEntry> tries;
  const auto rule = [&](Record& record) {
    // A write whose reply was lost must neither be refused as a repeat, nor undo what somebody did since.
    const bool has_landed = std::ranges::find_first_of(tries, record.history) != tries.end();
    if (has_landed || (!tries.empty() && is_fulfilled(record, order))) return;
    tries.push_back(holdfast::change_pool(record, order, stored.moment()));
  };
  change(stored, rule,
         order.change == PoolChange::add ? StoredRecord::Change::adds_entry : StoredRecord::Change::ordinary);
  return {status_in(stored), is_new};
}

LockStatus QueueProtocol::remove_caller(const std::string& name, const std::string& id,
                                        const Eviction& order) {
  StoredRecord stored(records_, name, runtime_);
  change(stored, [&](Record& record) { holdfast::remove_caller(record, id, order, stored.moment()); });
  return status_in(stored);
}

void QueueProtocol::refuse_to_move_end(const Key& key, Duration expires) {
  const StoredRecord stored = read(key.name);
  Record record = stored.record();
  advance_to(record, stored.moment());
  const Holder* holder = find_entry(record.holders, key.id);
  if (holder == nullptr) return;
  if (holder->watched) {
    throw Error(Fault::usage,
                "This key is of a lock that a running job or command holds, and only that can move its end.",
                "Give it a longer `expires`, or none. `renew` is for the keys that `acquire` gives.");
  }
  if (!holder->borrowers.empty() && expiry(stored.moment(), expires) < holder->expires) {
    throw Error(Fault::usage, "A job is keeping this key alive, so its end cannot be moved earlier.",
                "Wait for that job, or stop it with `holdfast unlock --force`.");
  }
}

Release QueueProtocol::release(const FoundHold& hold, const Eviction& order, bool at_once) {
  StoredRecord stored(records_, hold.key.name, runtime_);
  Release result{ReleaseOutcome::not_held};
  const auto rule = [&](Record& record) {
    const Release found = release_by_key(record, hold.key.id, order, at_once, stored.moment());
    // A write whose reply was lost has removed what it found, and a second look then finds nothing.
    if (found.outcome != ReleaseOutcome::not_held || result.outcome == ReleaseOutcome::in_use) result = found;
  };
  try {
    change(stored, rule);
  } catch (const Error& error) {
    if (error.fault() != Fault::busy) throw;
    return {ReleaseOutcome::in_use,
            "Holdfast 1 still works under the lock, and its record cannot change until that work has ended"};
  }
  return result;
}

std::vector<Party> QueueProtocol::evict(const std::string& name, const std::vector<Party>& holders,
                                        const Eviction& order, bool at_once) {
  StoredRecord stored(records_, name, runtime_);
  const auto ids = ids_of(holders);
  const auto rule = [&](Record& record) { holdfast::evict(record, ids, order, at_once, stored.moment()); };
  change(stored, rule, change_for(at_once));
  std::vector<Party> stopping = living_in(stored.record(), stored.moment()).holders;
  std::erase_if(stopping, [&](const Party& holder) { return find_entry(holders, holder.id) == nullptr; });
  return stopping;
}

LockStatus QueueProtocol::inspect(const std::string& name) { return status_in(read(name)); }

LockStatus QueueProtocol::status_in(const StoredRecord& stored) const {
  LockStatus status = living_in(stored.record(), stored.moment());
  // Only a record that has been written has a write id.
  status.never_used = required_ && stored.record().write_id.empty();
  return status;
}

Survey QueueProtocol::survey(Listing& listing, const Connect& /*connect*/) {
  Survey survey;
  std::map<std::string, LockStatus> by_name;
  const WallTime started = runtime_.clock.wall();
  const auto note = [&](const Snapshot& snapshot) {
    try {
      const Record record = decode_record(snapshot.bytes.value_or(""),
                                          snapshot.location.empty() ? "in " + store_ : snapshot.location);
      by_name[record.name] = living_in(record, moment_of(snapshot, started));
    } catch (const Error& error) {
      survey.unreadable.push_back(error);
    }
  };
  read_if_permitted([&] { records_.for_each(RecordKind::lock, listing, note); });
  std::ranges::sort(survey.unreadable, {}, &Error::cause);
  for (auto& [name, status] : by_name) survey.locks.push_back(std::move(status));
  return survey;
}

}  // namespace holdfast
