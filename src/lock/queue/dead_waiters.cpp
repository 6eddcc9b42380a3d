#include "lock/queue/dead_waiters.h"

#include <algorithm>

#include "lock/queue/crowds.h"

namespace holdfast {
namespace {

// Waiters skip the dead one after another, so that a slow live one ahead gets its chance first. The first few
// are given the most time. Further back the spacing is narrow, so that a hundred dead cost only seconds.
constexpr int widely_spaced_ranks = 2;
constexpr Duration wide_spacing = 1s;
constexpr Duration narrow_spacing = 120ms;

}  // namespace

void ask_to_check_in(Record& record, std::size_t place, const Room& room, StoreTime since) {
  if (place >= record.waiters.size()) return;
  const auto first = record.waiters.begin() + static_cast<std::ptrdiff_t>(place);
  // The time is never put off, or callers that come and go with short timeouts would keep resetting it.
  if (first->check_in_at) return;
  if (std::any_of(first + 1, record.waiters.end(), [&](const Waiter& behind) { return room.fits(behind); }))
    first->check_in_at = std::max(since, first->since);
}

bool check_in(Record& record, std::size_t place, Duration between_check_ins, const Moment& now) {
  Waiter& waiter = record.waiters[place];
  if (!waiter.check_in_at || now.guess < *waiter.check_in_at) return false;
  waiter.check_in_at.reset();
  Room room(record);
  for (std::size_t ahead = 0; ahead < place; ++ahead) room.let_in(record.waiters[ahead]);
  ask_to_check_in(record, place, room, whole_milliseconds(now.guess + between_check_ins));
  return true;
}

std::optional<StoreTime> skipping_time(const Record& record, std::size_t place) {
  std::optional<StoreTime> missed_since;
  Duration slowest_poll{};
  Duration slowest_write{};
  int writers = 0;
  int rank = 0;
  for (std::size_t ahead = 0; ahead < place; ++ahead) {
    const Waiter& waiter = record.waiters[ahead];
    slowest_poll = std::max(slowest_poll, waiter.poll);
    slowest_write = std::max(slowest_write, time_to_take_its_turn(record, waiter));
    const auto since = awaited_since(waiter);
    if (since) missed_since = std::min(missed_since.value_or(*since), *since);
    ++(since ? writers : rank);
  }
  if (!missed_since) return std::nullopt;
  // When many are due at once, they can only write one after another.
  const Duration for_others_writes = std::min<Duration>(slowest_write, 1min) / 2 * (writers - 1);
  return std::clamp(record.written, *missed_since, *missed_since + for_others_writes) + slowest_poll +
         slowest_write + std::min(rank, widely_spaced_ranks) * wide_spacing + rank * narrow_spacing;
}

bool skip_the_dead(Record& record, std::size_t place, const Moment& now) {
  const auto skipping = skipping_time(record, place);
  if (!skipping || now.guess < *skipping) return false;
  const auto taken_for_dead = [&](const Waiter& waiter) {
    return !awaited_since(waiter) || is_overdue(record, waiter, now);
  };
  const auto end = record.waiters.begin() + static_cast<std::ptrdiff_t>(place);
  record.waiters.erase(std::remove_if(record.waiters.begin(), end, taken_for_dead), end);
  return true;
}

void drop_abandoned_queue(Record& record, const Moment& now) {
  if (record.holders.empty()) skip_the_dead(record, record.waiters.size(), now);
}

bool is_overdue(const Record& record, const Waiter& waiter, const Moment& now) {
  const auto since = awaited_since(waiter);
  return since && now.guess >= *since + waiter.poll + time_to_take_its_turn(record, waiter);
}

}  // namespace holdfast
