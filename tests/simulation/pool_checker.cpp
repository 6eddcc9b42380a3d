#include "simulation/pool_checker.h"

#include <utility>

#include "support/text.h"

namespace holdfast::testing {

std::size_t count_free_slots(const Record& record) {
  std::size_t free = record.slots.count;
  for (const Holder& holder : record.holders) {
    for (const std::string& slot : holder.slots) {
      if (free > 0 && (!record.slots.is_stored || std::ranges::count(record.slots.pool, slot) > 0)) --free;
    }
  }
  return free;
}

void PoolChecker::arriving(const std::vector<Key>& keys, const LockRequest& request) {
  for (const Key& key : keys) note_whether_it_fits(callers_[key.id] = {key.name, request});
}

void PoolChecker::note_whether_it_fits(Caller& caller) {
  const Slots& asked = caller.request.slots;
  const Slots& present = slots_[caller.name];
  const bool has_other_list = !asked.pool.empty() && !std::ranges::is_permutation(asked.pool, present.pool);
  if (present.is_stored ? has_other_list || caller.request.count > present.count
                        : caller.request.count > asked.count)
    caller.may_be_refused_or_removed = true;
}

void PoolChecker::ordering(const std::string& name, const PoolOrder& order) {
  if (order.change != PoolChange::add) return;
  for (const std::string& entry : order.entries) removed_entries_.erase({name, entry});
}

void PoolChecker::ordered(const std::string& name, const PoolOrder& order) {
  if (order.change != PoolChange::remove) return;
  for (const std::string& entry : order.entries) removed_entries_[{name, entry}] = scheduler_.now();
}

void PoolChecker::record_changed(const Record& before, const Record& after) {
  if (std::exchange(slots_[after.name], after.slots) != after.slots) {
    const bool was_dropped = before.slots.is_stored && !after.slots.is_stored;
    for (auto& [id, caller] : callers_) {
      if (was_dropped && caller.name == after.name) caller.may_be_refused_or_removed = true;
      note_whether_it_fits(caller);
    }
  }
  for (const Holder& holder : after.holders) {
    const Holder* earlier = find_entry(before.holders, holder.id);
    if (earlier == nullptr) check_grant(before, after, holder);
    if (earlier != nullptr && earlier->slots != holder.slots) report_("entry", "a holder's entries changed");
  }
  check_history(before, after);
}

void PoolChecker::check_grant(const Record& before, const Record& after, const Holder& holder) {
  Caller& caller = callers_[holder.id];
  caller.granted_at = scheduler_.now();
  if (caller.is_removed) report_("removal", "a removed caller was granted " + after.name);
  if (holder.slots.size() != caller.request.count) report_("count", "a caller got another number of slots");
  for (const std::string& entry : holder.slots) {
    if (removed_entries_.contains({after.name, entry}))
      report_("entry", "a removed entry was granted: " + entry);
  }
  if (caller.request.shared || caller.request.sequence || DeployChecker::has_taken_over(before, after))
    return;
  // If every grant leaves room for all who are ahead of it, no count can starve.
  std::size_t needed = 0;
  for (const Waiter& waiter : after.waiters) {
    const LockRequest& other = callers_[waiter.id].request;
    const bool came_first = waiter.since < holder.since - holder.waited;
    if (!other.sequence &&
        (other.priority == caller.request.priority ? came_first : other.priority > caller.request.priority))
      needed += other.count;
  }
  if (needed > count_free_slots(after)) report_("count", "a grant took what an earlier caller needs");
}

void PoolChecker::check_history(const Record& before, const Record& after) {
  const auto is_in_history = [&](const Holder& holder) {
    return std::ranges::count(after.history, holder.fence,
                              [](const HistoryEntry& entry) { return entry.party.fence; });
  };
  const auto gone = std::ranges::count_if(
      before.holders, [&](const Holder& holder) { return find_entry(after.holders, holder.id) == nullptr; });
  for (const Holder& holder : before.holders) {
    const int expected = find_entry(after.holders, holder.id) == nullptr ? 1 : 0;
    // More than a few that end at once may push each other out.
    if (gone < 5 && is_in_history(holder) != expected)
      report_("history", "a hold is not in it exactly once it has ended");
  }
}

void PoolChecker::acquired(const std::vector<Grant>& grants) {
  if (std::ranges::any_of(grants, &Grant::is_reentered)) return;
  Duration last_grant{};
  for (const Grant& grant : grants) last_grant = std::max(last_grant, callers_[grant.key.id].granted_at);
  for (const Grant& grant : grants) {
    for (const std::string& entry : split(grant.slot, ',')) {
      const auto removed = removed_entries_.find({grant.key.name, entry});
      if (removed != removed_entries_.end() && removed->second < last_grant)
        report_("entry", "work started on an entry that was removed before its caller's last grant");
    }
  }
}

}  // namespace holdfast::testing
