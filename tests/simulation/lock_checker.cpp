#include "simulation/lock_checker.h"

#include <fmt/core.h>

#include "lock/queue/crowds.h"
#include "lock/queue/format.h"
#include "simulation/simulated_process.h"
#include "support/text.h"

namespace holdfast::testing {

void LockChecker::violation(const std::string& promise, const std::string& detail) {
  violations_.push_back(fmt::format("{}: {} at {} ms", promise, detail, to_milliseconds(scheduler_.now())));
}

void LockChecker::working(const std::vector<Grant>& grants, const std::string& borrower, bool shared,
                          Duration until) {
  // A client that was frozen may hear of a grant or renewal that is already over, and then does no work.
  if (until <= scheduler_.now()) return;
  for (const Grant& grant : grants) {
    const auto found = work_.find(grant.key.id + borrower);
    if (found == work_.end()) {
      start_work(grant.key.id + borrower, {grant, shared, until});
      continue;
    }
    found->second.until = until;
    if (found->second.overtaken)
      violation("exclusion", grant.key.name + " was renewed after another had held it");
  }
}

void LockChecker::start_work(const std::string& worker, const Work& work) {
  const Grant& grant = work.grant;
  const auto slots = split(grant.slot, ',');
  for (auto& [id, other] : work_) {
    const bool is_apart = std::ranges::find_first_of(slots, split(other.grant.slot, ',')) == slots.end();
    const bool compatible = work.shared ? other.shared : !other.shared && is_apart;
    if (other.grant.key.name != grant.key.name || other.grant.key.id == grant.key.id || compatible) continue;
    if (other.until > scheduler_.now()) violation("exclusion", grant.key.name + " has two holders");
    other.overtaken = true;
  }
  for (const std::string& slot : slots) {
    auto& last_fence = last_fence_used_[{grant.key.name, slot}];
    if (grant.fence < last_fence) violation("fence", grant.key.name + " was used under an earlier fence");
    if (!work.shared) last_fence = grant.fence.value_or(0);
  }
  work_.emplace(worker, work);
}

void LockChecker::stopped(const std::vector<Key>& keys, const std::string& borrower) {
  for (const Key& key : keys) work_.erase(key.id + borrower);
}

void LockChecker::arriving(const std::vector<Key>& keys, const LockRequest& request) {
  deploys_.arriving(keys, request);
  pools_.arriving(keys, request);
  for (const Key& key : keys) arrivals_[key.id] = scheduler_.now();
}

void LockChecker::leaving(const std::vector<Key>& keys) {
  for (const Key& key : keys) leaving_.insert(key.id);
}

void LockChecker::left_cleanly(const std::vector<Key>& keys, bool may_have_a_place) {
  for (const Key& key : keys) left_cleanly_.emplace_back(key, may_have_a_place);
}

void LockChecker::record_changed(const std::string& name, const std::string& bytes) {
  Record after = decode_record(bytes, name);
  const Record& before = records_[name];
  deploys_.record_changed(before, after);
  pools_.record_changed(before, after);
  if (!after.verified && !after.holders.empty()) violation("exclusion", name + " is held but not verified");
  for (const Holder& holder : after.holders) {
    if (find_entry(before.holders, holder.id) == nullptr) check_new_holder(before, after, holder);
    if (holder.watched && holder.late_at >= holder.expires)
      violation("progress", "a holder of " + name + " would not show as late before its end");
  }
  for (const Waiter& waiter : after.waiters) {
    if (find_entry(before.waiters, waiter.id) == nullptr) check_that_it_gave_way(before, waiter.id);
  }

  const Waiter* previous = nullptr;
  for (const Waiter& waiter : before.waiters) {
    const Waiter* still_there = find_entry(after.waiters, waiter.id);
    if (still_there == nullptr) {
      if (find_entry(after.holders, waiter.id) == nullptr) check_removed_waiter(after, waiter);
      continue;
    }
    if (previous != nullptr && still_there < previous)
      violation("order", "two waiters changed places in " + name);
    previous = still_there;
  }
  records_[name] = std::move(after);
}

/// The margin of a second is for a client's wrong clock.
void LockChecker::check_that_it_gave_way(const Record& before, const std::string& id) {
  const Duration now = scheduler_.now();
  if (now - arrivals_[id] >= longest_give_way) return;
  for (const Holder& holder : before.holders) {
    const bool was_late_at_arrival = holder.late_at && *holder.late_at + 1s < simulated_epoch + arrivals_[id];
    if (holder.watched && was_late_at_arrival && simulated_epoch + now < holder.expires &&
        before.written + 2s > simulated_epoch + now)
      violation("progress", "a newcomer did not give way to a late holder of " + before.name);
  }
}

void LockChecker::check_new_holder(const Record& before, const Record& after, const Holder& holder) {
  auto& last_fence = last_fence_granted_[after.name];
  if (holder.fence <= last_fence) violation("fence", after.name + " was granted with an earlier fence");
  last_fence = holder.fence;
  check_that_it_gave_way(before, holder.id);

  // Whoever was ahead of it and is still waiting must have room too.
  const Waiter* entry = find_entry(before.waiters, holder.id);
  if (entry == nullptr || DeployChecker::has_taken_over(before, after)) return;
  std::size_t free = count_free_slots(after);
  for (const Waiter* ahead = before.waiters.data(); ahead != entry; ++ahead) {
    if (find_entry(after.waiters, ahead->id) == nullptr) continue;
    const bool has_room = holder.shared ? ahead->shared : !ahead->shared && ahead->count <= free;
    free -= std::min(free, ahead->count);
    if (!has_room) violation("order", "a waiter was passed in " + after.name);
  }
}

void LockChecker::check_removed_waiter(const Record& after, const Waiter& waiter) {
  if (calm_ && !leaving_.contains(waiter.id) && !deploys_.is_superseded(after.name, waiter) &&
      !pools_.may_be_refused_or_removed(waiter.id))
    violation("order", "a live waiter was dropped from " + after.name);
}

void LockChecker::check_for_leftovers() {
  for (const auto& [key, may_have_a_place] : left_cleanly_) {
    const Record& record = records_[key.name];
    const Holder* holder = find_entry(record.holders, key.id);
    if ((holder != nullptr && !holder->reentered) ||
        (!may_have_a_place && find_entry(record.waiters, key.id) != nullptr)) {
      violation("leftover", "a client that ended without a warning is still in " + key.name);
    }
  }
}

bool LockChecker::idle(const std::string& name) const {
  const auto found = records_.find(name);
  return found != records_.end() && found->second.holders.empty() && found->second.waiters.empty() &&
         !found->second.freeze && found->second.groups.empty() && !found->second.slots.is_stored;
}

}  // namespace holdfast::testing
