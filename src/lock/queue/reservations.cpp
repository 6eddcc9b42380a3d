#include "lock/queue/reservations.h"

#include <algorithm>

#include "lock/queue/ended_holds.h"
#include "lock/queue/rules.h"
#include "lock/queue/sequences.h"

namespace holdfast {
namespace {

template <typename Test>
const Holder* first_reservation(const Record& record, Test test) {
  const auto found = std::ranges::find_if(record.holders, [&](const Holder& holder) {
    return !holder.watched && !holder.eviction && test(holder);
  });
  return found == record.holders.end() ? nullptr : &*found;
}

}  // namespace

const Holder* reservation_of(const Record& record, const std::string& owner) {
  if (owner.empty()) return nullptr;
  return first_reservation(record, [&](const Holder& holder) { return holder.owner == owner; });
}

Key key_of(const Record& record, const Holder& holder) {
  const KeyTimes times = holder.key_times.value_or(KeyTimes{holder.since, holder.expires});
  return {record.name, times.created, holder.id, times.expires};
}

void reenter(Record& record, const std::string& id, const LockRequest& request, Duration term,
             const Moment& now) {
  advance_to(record, now, id);
  Holder& holder = *find_entry(record.holders, id);
  holder.reentered = true;
  holder.identity = request.identity;
  holder.job = request.job;
  holder.term = std::min(term, request.longest_term);
  holder.sequence = request.sequence;
  count_sequence(record, holder, now);
  advance_to(record, now, id);
}

const Holder* left_by_earlier_attempt(const Record& record, const LockRequest& request) {
  if (!request.attempt) return nullptr;
  return first_reservation(record, [&](const Holder& holder) {
    return holder.attempt && holder.attempt->leg == request.attempt->leg &&
           holder.attempt->number < request.attempt->number && holder.shared == request.shared &&
           holder.borrowers.empty();
  });
}

std::size_t take_over(Record& record, const std::string& id, const Identity& by) {
  Holder left = *find_entry(record.holders, id);
  left.eviction = Eviction{.by = describe(by), .is_release = true, .is_takeover = true};
  remember_end(record, left);
  std::erase_if(record.holders, [&](const Holder& holder) { return holder.id == left.id; });
  return left.slot;
}

}  // namespace holdfast
