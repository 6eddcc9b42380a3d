#include "lock/lock_store.h"

#include <fmt/core.h>

#include <set>

#include "base/retry.h"
#include "base/text.h"
#include "lock/all_of.h"
#include "lock/both_protocol.h"
#include "lock/refusals.h"

namespace holdfast {
namespace {

/// A release that waits for others to stop looks less often the longer that takes.
constexpr Duration quickest_release_poll = 100ms;
constexpr Duration slowest_release_poll = 1s;

std::unique_ptr<Lock> as_one_lock(std::vector<std::unique_ptr<Lock>> parts,
                                  const std::vector<std::string>& names, const Runtime& runtime) {
  if (parts.size() == 1) return std::move(parts.front());
  std::vector<std::string> distinct;
  for (const auto& name : names) {
    if (std::ranges::find(distinct, name) == distinct.end()) distinct.push_back(name);
  }
  return std::make_unique<AllOf>(std::move(parts), std::move(distinct), runtime);
}

}  // namespace

LockStore::LockStore(StoreParts parts, const Runtime& runtime)
    : parts_(std::move(parts)),
      runtime_(runtime),
      queue_(std::make_unique<QueueProtocol>(*parts_.records, parts_.label, uses_records(), runtime)),
      both_(parts_.classic ? std::make_unique<BothProtocol>(*queue_, *parts_.classic, runtime) : nullptr) {}

LockStore::LockStore(LockStore&&) noexcept = default;
LockStore::~LockStore() = default;

Protocol& LockStore::protocol(ProtocolName name) {
  if (name == ProtocolName::queue || !both_) return *queue_;
  if (name == ProtocolName::both) return *both_;
  return *parts_.classic;
}

/// Someone who asks about a classic lock also sees the record's entries, since `both` callers share that
/// lock.
Protocol& LockStore::overview() {
  return protocol(uses_classic_lock() ? ProtocolName::both : ProtocolName::queue);
}

/// The record says how a hold is kept, since it may have been taken through another URL. A hold that the
/// record has never heard of can only be a classic one.
FoundHold LockStore::find(const Key& key) {
  return queue_->find(key).value_or(
      FoundHold{key, uses_classic_lock() ? ProtocolName::classic : ProtocolName::queue});
}

std::unique_ptr<Lock> LockStore::new_lock(const std::vector<std::string>& names, const LockRequest& request) {
  refuse_bad_names(names);
  refuse_bad_request(request);
  Protocol& chosen = protocol(parts_.protocol);
  chosen.refuse(label(), names, request);
  const std::vector<std::string> taken = chosen.names_for(names, request);
  std::vector<std::unique_ptr<Lock>> parts;
  // They are sorted, so that callers who list the same names in other orders cannot deadlock.
  for (const auto& name : std::set(taken.begin(), taken.end()))
    parts.push_back(chosen.new_lock(name, runtime_.random.uuid(), request));
  return as_one_lock(std::move(parts), taken, runtime_);
}

Term LockStore::with_default_lease(const Term& term) const {
  if (term.lease || term.expires) return term;
  if (!parts_.credentials_may_expire) return {.lease = 60s};
  runtime_.log.info(
      "The lease is 15m, not 60s: the AWS credentials are temporary and cannot be refreshed, so renewal ends "
      "when they expire. With role-to-assume, Holdfast refreshes them itself.");
  return {.lease = 15min};
}

std::variant<Hold, Loss> LockStore::borrow(const std::vector<Key>& keys, const std::string& borrower,
                                           std::optional<Duration> lease) {
  std::vector<std::unique_ptr<Lock>> parts;
  bool is_recorded = false;
  for (const Key& key : keys) {
    const FoundHold found = find(key);
    parts.push_back(protocol(found.protocol).adopt(key, borrower));
    is_recorded = is_recorded || found.protocol != ProtocolName::classic;
  }
  auto lock = as_one_lock(std::move(parts), names_of(keys), runtime_);
  const auto with_retries = [&](auto attempt) { return retry(runtime_, operation_timeout, attempt); };
  if (const auto loss = with_retries([&](Deadline end) { return lock->check(end); })) return *loss;

  const Duration term = std::ranges::min(lock->grants(), {}, &Grant::term).term;
  // Only a record notes a borrower's lease. Elsewhere a short one would stop work in an outage for nothing.
  const Duration own = is_recorded ? std::min(term, with_default_lease({lease}).first_ttl()) : term;
  const auto result =
      with_retries([&](Deadline end) { return lock->renew({.ttl = term, .borrowers_lease = own}, end); });
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  return Hold(std::move(lock), {.lease = own, .borrowed_for = term}, std::get<Held>(result), runtime_,
              borrower);
}

Hold LockStore::inherit(const std::vector<Key>& keys) {
  std::vector<std::unique_ptr<Lock>> parts;
  for (const Key& key : keys) parts.push_back(protocol(parts_.protocol).adopt(key, std::nullopt));
  return Hold::inherit(as_one_lock(std::move(parts), names_of(keys), runtime_), runtime_);
}

Release LockStore::release(const Key& key, const KeyRelease& how) {
  const FoundHold found = find(key);
  const Eviction order{.by = how.by, .is_release = true, .spared = how.own_watchers};
  const auto try_to_free = [&] { return protocol(found.protocol).release(found, order, how.at_once); };
  Release result = try_to_free();
  if (result.outcome != ReleaseOutcome::in_use) return result;

  runtime_.log.info(fmt::format("Waiting to release {}: {}.", quote(key.name), result.reason));
  Clock& clock = runtime_.clock;
  const Instant started = clock.now();
  while (result.outcome == ReleaseOutcome::in_use && clock.now() < how.give_up) {
    const Duration pause =
        std::clamp((clock.now() - started) / 10, quickest_release_poll, slowest_release_poll);
    clock.sleep_until(clock.now() + pause, {});
    result = try_to_free();
  }
  // The last of those who were told to stop frees the lock, and so may have done it for this caller.
  return result.outcome < ReleaseOutcome::evicted ? Release{ReleaseOutcome::released} : result;
}

std::optional<Loss> LockStore::move_end(const Key& key, Duration expires) {
  refuse_bad_term({.expires = expires});
  queue_->refuse_to_move_end(key, expires);
  const auto lock = protocol(find(key).protocol).adopt(key, std::nullopt);
  const auto result = retry(runtime_, operation_timeout, [&](Deadline deadline) {
    return lock->renew({.ttl = expires, .may_shorten = true}, deadline);
  });
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  return std::nullopt;
}

Unlocked LockStore::unlock(const std::string& name, const Eviction& eviction, bool at_once) {
  const LockStatus before = inspect(name);
  Unlocked unlocked{.now = before.now, .never_used = before.never_used};
  // The classic lock comes first, because it may refuse, and then nothing must have been changed.
  for (const ProtocolName kept_in : {ProtocolName::classic, ProtocolName::both, ProtocolName::queue}) {
    std::vector<Party> holders = before.holders;
    std::erase_if(holders, [&](const Party& holder) { return holder.protocol != kept_in; });
    if (holders.empty()) continue;
    const std::vector<Party> stopping = protocol(kept_in).evict(name, holders, eviction, at_once);
    for (const Party& holder : holders) {
      const Party* told = find_entry(stopping, holder.id);
      (told != nullptr ? unlocked.told_to_stop : unlocked.freed).push_back(told != nullptr ? *told : holder);
    }
  }
  return unlocked;
}

LockStatus LockStore::inspect(const std::string& name) {
  refuse_bad_names({name});
  return overview().inspect(name);
}

Survey LockStore::survey() {
  Survey survey = overview().survey();
  std::erase_if(survey.locks,
                [](const LockStatus& status) { return status.holders.empty() && status.waiters.empty(); });
  return survey;
}

}  // namespace holdfast
