#include "lock/queue/slots.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "lock/queue/dead_waiters.h"

namespace holdfast {
namespace {

std::size_t count_free_slots(const Record& record) {
  if (record.slots.is_stored) return record.slots.not_held_by(record.holders).size();
  std::size_t held = 0;
  for (const Holder& holder : record.holders) held += holder.slots.size();
  return record.slots.count - std::min(held, record.slots.count);
}

}  // namespace

Room::Room(const Record& record)
    : holders_(record.holders.size()),
      is_shared_(std::ranges::any_of(record.holders, &Holder::shared)),
      free_slots_(count_free_slots(record)) {}

bool Room::fits(const Waiter& waiter) const {
  if (holders_ > 0 && waiter.shared != is_shared_) return false;
  return waiter.shared ? holders_ < limits::slots : waiter.count <= free_slots_;
}

void Room::let_in(const Waiter& waiter) {
  ++holders_;
  is_shared_ = waiter.shared;
  if (!waiter.shared) free_slots_ -= waiter.count;
}

bool has_all_slots(const Record& record, const std::vector<std::string>& labels) {
  return !record.slots.is_stored ||
         std::ranges::all_of(labels, [&](const std::string& label) { return record.slots.has_entry(label); });
}

bool same_slots(const Slots& first, const Slots& second) {
  return first.count == second.count && std::ranges::is_permutation(first.pool, second.pool);
}

void replace_slots(Record& record, const Slots& slots) {
  record.slots = slots;
  for (EndedHold& ended : record.ended) ended.slots.clear();
}

bool agree_on_slots(Record& record, const LockRequest& request, const Moment& now) {
  if (record.slots.is_stored) {
    return !request.shared && !request.sequence &&
           (!request.slots.are_told_apart() || same_slots(record.slots, request.slots));
  }
  if (same_slots(record.slots, request.slots)) return true;
  drop_abandoned_queue(record, now);
  if (!record.holders.empty() || !record.waiters.empty()) return false;
  replace_slots(record, request.slots);
  return true;
}

void note_idle(Record& record, const std::vector<std::string>& labels) {
  if (!record.slots.is_stored) return;
  const std::set<std::string_view> freed(labels.begin(), labels.end());
  std::ranges::stable_partition(record.slots.pool,
                                [&](const std::string& entry) { return !freed.contains(entry); });
}

}  // namespace holdfast
