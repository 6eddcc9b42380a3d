#include "lock/lock_store.h"

#include <set>

#include "base/retry.h"
#include "lock/all_of.h"
#include "lock/inspection.h"
#include "lock/queue/lock.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

constexpr Duration operation_timeout = 30s;

std::unique_ptr<Lock> as_one_lock(std::vector<std::unique_ptr<Lock>> parts,
                                  const std::vector<std::string>& names, const Runtime& runtime,
                                  AllOf::OnBusy on_busy = {}) {
  if (parts.size() == 1) return std::move(parts.front());
  std::vector<std::string> distinct;
  for (const auto& name : names) {
    if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(name);
  }
  return std::make_unique<AllOf>(std::move(parts), std::move(distinct), runtime, std::move(on_busy));
}

/// Whoever stays with a hold counts on the end that it was promised, and would not hear of another.
void refuse_to_move_end(const Holder& entry, StoreTime end) {
  if (entry.watched) {
    throw Error(Fault::usage,
                "This key is of a lock that a running job or command holds, and only that can move its end.",
                "Give it a longer `expires`, or none. `renew` is for the keys that `acquire` gives.");
  }
  if (!entry.borrowers.empty() && end < entry.expires) {
    throw Error(Fault::usage, "A job is keeping this key alive, so its end cannot be moved earlier.",
                "Wait for that job, or stop it with `holdfast unlock --force`.");
  }
}

}  // namespace

LockStore::LockStore(Backend backend, const Runtime& runtime)
    : backend_(std::move(backend)), runtime_(runtime) {}

std::unique_ptr<Lock> LockStore::new_lock(const std::vector<std::string>& names, const LockRequest& request) {
  refuse_bad_names(names);
  refuse_bad_request(request);
  refuse_what_store_cannot_honour(backend_, request, names.size());
  if (backend_.protocol != Protocol::queue) backend_.classic->refuse_clashing(names);
  const bool both = backend_.protocol == Protocol::both;
  // The record must keep apart all who share the advisory lock, whatever they call it.
  const auto taken =
      both && request.advisory_key ? std::vector{name_of_advisory_key(*request.advisory_key)} : names;
  Parts parts;
  // Sorted, so that callers who list the same names in other orders cannot deadlock.
  for (const auto& name : std::set(taken.begin(), taken.end())) add_new_parts(parts, name, request);
  if (!both) return as_one_lock(std::move(parts), taken, runtime_);
  const auto on_busy = [classic = backend_.classic.get(), request](Busy& busy, Deadline deadline) {
    if (busy.place) classic->while_queued(request, busy, deadline);
  };
  return as_one_lock(std::move(parts), taken, runtime_, on_busy);
}

Term LockStore::with_default_lease(const Term& term) const {
  if (term.lease || term.expires) return term;
  if (!backend_.credentials_may_expire) return {.lease = 60s};
  runtime_.log.info(
      "The lease is 15m, not 60s: the AWS credentials are temporary and cannot be refreshed, so renewal ends "
      "when they expire. With role-to-assume, Holdfast refreshes them itself.");
  return {.lease = 15min};
}

void LockStore::add_new_parts(Parts& parts, const std::string& name, const LockRequest& request) {
  const std::string id = runtime_.random.uuid();
  const bool has_classic = backend_.protocol != Protocol::queue;
  ClassicStore::Fellows fellows;
  if (backend_.protocol != Protocol::classic) {
    const bool has_half = has_classic && backend_.classic->can_hold(request);
    auto queue = std::make_unique<QueueLock>(*backend_.records, name, id, request, has_half, runtime_);
    fellows = [lock = queue.get()](Deadline deadline) { return lock->read_holder_ids(deadline); };
    parts.push_back(std::move(queue));
  }
  if (has_classic) parts.push_back(backend_.classic->new_lock(name, id, request, fellows));
}

void LockStore::add_adopted_parts(Parts& parts, const Key& key, Purpose purpose,
                                  const std::optional<Borrower>& borrower) {
  // The record is asked whatever the protocol, since the hold may have been taken through another URL.
  auto queue = std::make_unique<QueueLock>(*backend_.records, key, borrower, runtime_);
  std::optional<Holder> entry;
  try {
    entry = retry(runtime_, first_contact_timeout,
                  [&](Deadline deadline) { return queue->read_holder(deadline); });
  } catch (const Error& error) {
    // Those who use only the classic lock need no records, nor the right to read them.
    if (error.transient() || backend_.protocol != Protocol::classic) throw;
  }
  const bool has_classic =
      backend_.classic && (entry ? entry->classic : backend_.protocol != Protocol::queue);
  if (entry && has_classic && !backend_.classic->abilities().outlives_process) {
    // Only its holder can renew a half that is on a connection. Parts are released from the last, so the
    // entry is gone before the holder hears of anything and releases it too.
    if (purpose == Purpose::releasing) parts.push_back(backend_.classic->adopt_half(key));
    parts.push_back(std::move(queue));
    return;
  }
  if (entry || !has_classic || queue->is_waiting() || queue->was_evicted()) parts.push_back(std::move(queue));
  if (has_classic) parts.push_back(backend_.classic->adopt(key));
}

std::unique_ptr<Lock> LockStore::lock_of(const std::vector<Key>& keys, Purpose purpose,
                                         const std::optional<Borrower>& borrower) {
  Parts parts;
  std::vector<std::string> names;
  for (const Key& key : keys) {
    add_adopted_parts(parts, key, purpose, borrower);
    names.push_back(key.name);
  }
  return as_one_lock(std::move(parts), names, runtime_);
}

ReleaseOutcome LockStore::release(const Key& key) {
  const auto lock = lock_of({key}, Purpose::releasing);
  return retry(runtime_, operation_timeout, [&](Deadline deadline) { return lock->release(deadline); });
}

std::optional<Loss> LockStore::move_end(const Key& key, Duration expires) {
  refuse_bad_term({.expires = expires});
  StoredRecord stored(*backend_.records, key.name, runtime_);
  read_if_permitted(stored, *this);
  if (const Holder* entry = find_entry(stored.record().holders, key.id))
    refuse_to_move_end(*entry, expiry(stored.moment(), expires));
  const auto lock = lock_of({key}, Purpose::renewing);
  const auto result = retry(runtime_, operation_timeout, [&](Deadline deadline) {
    return lock->renew({.ttl = expires, .may_shorten = true}, deadline);
  });
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  return std::nullopt;
}

std::variant<Hold, Loss> LockStore::adopt(const std::vector<Key>& keys, const Borrower& borrower) {
  auto lock = lock_of(keys, Purpose::renewing, borrower);
  const auto patiently = [&](auto attempt) { return retry(runtime_, operation_timeout, attempt); };
  if (const auto loss = patiently([&](Deadline deadline) { return lock->check(deadline); })) return *loss;

  const Duration term = std::ranges::min(lock->grants(), {}, &Grant::term).term;
  const auto result = patiently([&](Deadline deadline) { return lock->renew({term}, deadline); });
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  return Hold(std::move(lock), {.lease = term}, std::get<Held>(result), runtime_);
}

}  // namespace holdfast
