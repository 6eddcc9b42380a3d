#include "lock/queue/crowds.h"

#include <algorithm>

namespace holdfast {
namespace {

constexpr int renewals_in_a_lease = 3;
// Beside those renewals, two fifths of the record's time are for grants and releases, and for races that are
// lost.
constexpr int writes_for_each_holder = 5;
// Even among few, a holder has to have time to lose several races in a row.
constexpr int spare_writes = 20;

// Callers' clocks differ, so periods are whole seconds of the store's clock, which all of them see alike.
constexpr Duration counting_period = 10s;
constexpr Duration quiet_time = 1s;
// With fewer writes in a period, there are gaps enough for a round trip of 300 ms.
constexpr std::uint64_t writes_of_a_busy_period = 25;

/// A waiter that has had its longest pause, and this much more, has probably lost a race.
constexpr Duration usual_time_to_take_a_turn = 1s;

StoreTime start_of_period(StoreTime time) { return time - time.time_since_epoch() % counting_period; }

std::uint64_t writes_in_this_period(const Record& record, const Moment& now) {
  return start_of_period(record.written) == start_of_period(now.earliest) ? record.recent_writes : 0;
}

Duration::rep count_renewing(const Record& record) {
  Duration::rep renewing = 0;
  for (const Holder& holder : record.holders)
    renewing += (has_lease(holder) ? 1 : 0) + std::ssize(holder.borrowers);
  return renewing;
}

}  // namespace

Duration lease_for_pace(const Record& record, Duration between_renewals) {
  return between_renewals * count_renewing(record) * renewals_in_a_lease;
}

Duration lease_for_crowd(const Record& record, Duration write_time) {
  const Duration::rep renewing = count_renewing(record);
  if (renewing < 2) return {};
  return std::chrono::ceil<std::chrono::seconds>(write_time *
                                                 (renewing * writes_for_each_holder + spare_writes));
}

StoreTime renewal_is_late_at(const Moment& now, Duration lease) {
  const Duration usual_time_to_renew = std::min<Duration>(lease / 12, 2s);
  return whole_milliseconds(now.guess + lease / 3 + usual_time_to_renew);
}

void count_write(Record& record, StoreTime time) {
  if (start_of_period(time) != start_of_period(record.written)) record.recent_writes = 0;
  record.written = whole_milliseconds(time);
  ++record.recent_writes;
}

bool is_in_motion(const Record& record, const Moment& now) { return now.earliest - record.written < 2s; }

bool has_late_holder(const Record& record, const Moment& now) {
  const auto is_late = [&](const auto& entry) {
    return entry.late_at && now.guess >= *entry.late_at && now.earliest < entry.expires;
  };
  return is_in_motion(record, now) && std::ranges::any_of(record.holders, [&](const Holder& holder) {
           return (holder.watched && is_late(holder)) || std::ranges::any_of(holder.borrowers, is_late);
         });
}

bool has_late_waiter(const Record& record, const Moment& now) {
  return is_in_motion(record, now) && std::ranges::any_of(record.waiters, [&](const Waiter& waiter) {
           const auto since = awaited_since(waiter);
           if (!since) return false;
           const Duration beyond_its_pause = now.guess - *since - waiter.poll;
           return beyond_its_pause >= usual_time_to_take_a_turn &&
                  beyond_its_pause < time_to_take_its_turn(record, waiter);
         });
}

bool is_quiet_second(const Record& record, const Moment& now) {
  return now.earliest - start_of_period(now.earliest) >= counting_period - quiet_time &&
         writes_in_this_period(record, now) >= writes_of_a_busy_period;
}

bool outpaces(const Record& record, const Moment& now, Duration round_trip) {
  const Duration so_far = std::max<Duration>(now.earliest - start_of_period(now.earliest), 1s);
  return round_trip * static_cast<Duration::rep>(writes_in_this_period(record, now)) > so_far;
}

Duration time_until_quiet_second(const Moment& now) {
  const StoreTime start = start_of_period(now.earliest) + counting_period - quiet_time;
  if (now.earliest >= start) return {};
  return std::max<Duration>(start - now.latest, 1ms);
}

Duration time_to_take_its_turn(const Record& record, const Waiter& waiter) {
  const bool writes_beside_holders =
      waiter.shared || waiter.check_in_at || record.slots.count > 1 || record.slots.is_stored;
  return waiter.time_to_write + (writes_beside_holders ? longest_give_way : 0s);
}

}  // namespace holdfast
