#include "lock/queue/rules.h"

#include <algorithm>

#include "base/limits.h"
#include "lock/queue/crowds.h"
#include "lock/queue/ended_holds.h"
#include "lock/queue/freezes.h"
#include "lock/queue/reservations.h"
#include "lock/queue/sequences.h"

namespace holdfast {
namespace {

constexpr Duration slowest_poll_at_head = 1s;

// Waiters skip the dead one after another, so that a slow live one ahead gets its chance first. The first few
// are given the most time. Further back the spacing is narrow, so that a hundred dead cost only seconds.
constexpr int widely_spaced_ranks = 2;
constexpr Duration wide_spacing = 1s;
constexpr Duration narrow_spacing = 120ms;

/// How many at the front of the queue could all hold the lock now. Nobody passes one who could not, so a
/// stream of shared holders cannot starve an exclusive one.
std::size_t count_due(const Record& record) {
  if (record.freeze) return 0;
  std::size_t holding = record.holders.size();
  bool shared = std::ranges::any_of(record.holders, &Holder::shared);
  std::size_t due = 0;
  for (const auto& waiter : record.waiters) {
    if (holding > 0 && waiter.shared != shared) break;
    if (holding >= (waiter.shared ? limits::slots : record.slots.count)) break;
    shared = waiter.shared;
    ++holding;
    ++due;
  }
  return due;
}

bool same_slots(const Slots& first, const Slots& second) {
  return first.count == second.count && std::ranges::is_permutation(first.pool, second.pool);
}

/// Each round of holders that is ahead makes a waiter look less often.
Duration poll_at(Duration at_head, std::size_t place, const Record& record, const LockRequest& request) {
  return std::min(request.longest_poll, at_head * static_cast<int>(1 + place / record.slots.count));
}

/// When the waiter at `place` may take for dead those ahead of it, who have left the lock unclaimed. Each of
/// them has looked by then, and any that was alive has had an earlier chance to do the same.
std::optional<StoreTime> skipping_time(const Record& record, std::size_t place) {
  std::optional<StoreTime> unclaimed_since;
  Duration slowest_poll{};
  Duration slowest_write{};
  int due = 0;
  int rank = 0;
  for (std::size_t ahead = 0; ahead < place; ++ahead) {
    const Waiter& waiter = record.waiters[ahead];
    slowest_poll = std::max(slowest_poll, waiter.poll);
    slowest_write = std::max(slowest_write, time_to_take_its_turn(record, waiter));
    if (waiter.due_since)
      unclaimed_since = std::min(unclaimed_since.value_or(*waiter.due_since), *waiter.due_since);
    ++(waiter.due_since ? due : rank);
  }
  if (!unclaimed_since) return std::nullopt;
  // When many are due at once, they can only write one after another.
  const Duration for_others_writes = std::min<Duration>(slowest_write, 1min) / 2 * (due - 1);
  return std::clamp(record.written, *unclaimed_since, *unclaimed_since + for_others_writes) + slowest_poll +
         slowest_write + std::min(rank, widely_spaced_ranks) * wide_spacing + rank * narrow_spacing;
}

bool skip_the_dead(Record& record, std::size_t place, const Moment& now) {
  const auto skipping = skipping_time(record, place);
  if (!skipping || now.guess < *skipping) return false;
  const auto taken_for_dead = [&](const Waiter& waiter) {
    return !waiter.due_since ||
           now.guess >= *waiter.due_since + waiter.poll + time_to_take_its_turn(record, waiter);
  };
  const auto end = record.waiters.begin() + static_cast<std::ptrdiff_t>(place);
  record.waiters.erase(std::remove_if(record.waiters.begin(), end, taken_for_dead), end);
  return true;
}

void join_queue(Record& record, const Applicant& applicant, const Moment& now) {
  const LockRequest& request = applicant.request;
  const std::size_t place = place_on_arrival(record, request, applicant.arrival);
  Waiter waiter{.id = applicant.id,
                .identity = request.identity,
                .since = applicant.arrival,
                .poll = poll_at(slowest_poll_at_head, place, record, request),
                .shared = request.shared,
                .time_to_write = std::chrono::ceil<std::chrono::seconds>(applicant.pace.time_to_write),
                .priority = request.priority,
                .sequence = request.sequence,
                .owner = request.owner};
  mark_twins(record, request);
  if (applicant.timeout)
    waiter.gives_up = expiry(now, *applicant.timeout + time_to_take_its_turn(record, waiter));
  record.waiters.insert(record.waiters.begin() + static_cast<std::ptrdiff_t>(place), std::move(waiter));
}

std::size_t lowest_free_slot(const Record& record) {
  std::vector<bool> taken(record.slots.count);
  for (const auto& holder : record.holders) taken[holder.slot] = true;
  return std::find(taken.begin(), taken.end(), false) - taken.begin();
}

void grant(Record& record, const Applicant& applicant, std::size_t slot, const Moment& now) {
  const LockRequest& request = applicant.request;
  // A caller that loses one of several names while it waits for the rest comes back under the same id.
  std::erase_if(record.ended, [&](const EndedHold& ended) { return ended.id == applicant.id; });
  record.holders.push_back({.id = applicant.id,
                            .identity = request.identity,
                            .since = whole_milliseconds(now.guess),
                            .expires = expiry(now, applicant.ttl),
                            .term = std::min(applicant.ttl, request.longest_term),
                            .fence = ++record.fence,
                            .slot = slot,
                            .shared = request.shared,
                            .watched = request.watched,
                            .classic = applicant.classic,
                            .job = request.job,
                            .sequence = request.sequence,
                            .owner = request.owner,
                            .attempt = request.attempt});
  if (request.needs_completing()) record.holders.back().pending_until = pending_until(now, applicant.ttl);
  record.holders.back().has_twin = mark_twins(record, request);
  if (applicant.will_renew) record.holders.back().late_at = renewal_is_late_at(now, applicant.ttl);
  note_successor(record, record.holders.back());
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return waiter.id == applicant.id; });
  if (!applicant.is_partial) complete_grant(record, key_of(record, record.holders.back()), now);
  advance_to(record, now);
}

/// The slots are whatever the first of the present users asked for.
bool agree_on_slots(Record& record, const Slots& slots, const Moment& now) {
  if (same_slots(record.slots, slots)) return true;
  drop_abandoned_queue(record, now);
  if (!record.holders.empty() || !record.waiters.empty()) return false;
  record.slots = slots;
  // The old labels say nothing about the new slots.
  for (EndedHold& ended : record.ended) ended.slot.clear();
  return true;
}

Decision decide_in_queue(Record record, const Applicant& applicant, const Moment& now) {
  const bool was_queued = place_of(record, applicant.id).has_value();
  if (!was_queued) {
    join_queue(record, applicant, now);
    advance_to(record, now, applicant.id);
  }
  const auto my_place = [&] { return place_of(record, applicant.id).value_or(0); };
  const auto my_turn = [&] { return record.waiters[my_place()].due_since.has_value(); };

  const bool skipped = !my_turn() && skip_the_dead(record, my_place(), now);
  if (skipped) advance_to(record, now, applicant.id);

  if (my_turn()) {
    grant(record, applicant, applicant.request.shared ? 0 : lowest_free_slot(record), now);
    return decision::Grant{std::move(record)};
  }
  if (!was_queued && applicant.timeout == Duration::zero()) {
    remove_entry(record, applicant.id, now);
    return decision::Wait{std::move(record)};
  }
  if (!was_queued && record.waiters.size() > limits::waiters) return decision::QueueFull{};
  if (skipped || !was_queued) return decision::Queue{std::move(record)};
  return decision::Wait{std::move(record)};
}

}  // namespace

Record new_record(const std::string& name, const Moment& now) {
  return {.name = name, .fence = static_cast<std::uint64_t>(now.guess.time_since_epoch().count())};
}

StoreTime expiry(const Moment& now, Duration ttl) {
  return std::chrono::ceil<std::chrono::milliseconds>(now.latest + ttl);
}

void advance_to(Record& record, const Moment& now, const std::string& spared) {
  // A turn that came by someone's running out is dated from then, so that all who look agree without a write.
  std::optional<StoreTime> last_to_run_out = drop_ended_freeze(record, now);
  const auto ran_out = [&](const std::string& id, std::optional<StoreTime> end) {
    if (!end || now.earliest < *end || id == spared) return false;
    last_to_run_out = std::max(last_to_run_out.value_or(*end), *end);
    return true;
  };
  std::erase_if(record.holders, [&](const Holder& holder) {
    if (!ran_out(holder.id, end_of(holder))) return false;
    remember_end(record, holder);
    return true;
  });
  for (Holder& holder : record.holders)
    std::erase_if(holder.borrowers,
                  [&](const Borrower& borrower) { return now.earliest >= borrower.expires; });
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return ran_out(waiter.id, waiter.gives_up); });
  forget_unused_groups(record, now);

  const std::size_t due = count_due(record);
  const StoreTime turn_came = last_to_run_out.value_or(whole_milliseconds(now.guess));
  for (std::size_t place = 0; place < record.waiters.size(); ++place) {
    Waiter& waiter = record.waiters[place];
    if (place >= due) {
      waiter.due_since.reset();
    } else if (!waiter.due_since) {
      waiter.due_since = std::max(turn_came, waiter.since);
    }
  }
}

Decision decide(Record record, const Applicant& applicant, const Moment& now) {
  const LockRequest& request = applicant.request;
  advance_to(record, now, applicant.id);
  if (holder_awaiting_migration(record, now) != nullptr) return decision::Wait{std::move(record)};
  if (const GroupMark* newer = superseding_mark(record, request.sequence))
    return decision::TurnedAway{record, *newer};
  if (!has_room_for_group(record, request.sequence)) return decision::TooManyGroups{};
  if (freeze_outlasts(record, applicant.timeout, now)) return decision::TurnedAway{std::move(record)};
  if (!agree_on_slots(record, request.slots, now)) return decision::SlotsDisagree{};
  if (record.freeze) return decide_in_queue(std::move(record), applicant, now);

  if (const Holder* own = reservation_of(record, request.owner)) {
    if (!is_being_taken(*own, now)) return decision::Reenter{*own};
    // A turn of its own would give the owner a second slot. So it waits outside the queue.
    if (!place_of(record, applicant.id)) return decision::Wait{std::move(record)};
    remove_entry(record, applicant.id, now);
    return decision::Queue{std::move(record)};
  }
  if (const Holder* left = left_by_earlier_attempt(record, request)) {
    grant(record, applicant, take_over(record, left->id, request.identity), now);
    return decision::Grant{.record = std::move(record), .is_takeover = true};
  }
  return decide_in_queue(std::move(record), applicant, now);
}

bool may_complete(const Record& record, const LockRequest& request, const Moment& now) {
  return !is_frozen(record, now) && superseding_mark(record, request.sequence) == nullptr &&
         has_room_for_group(record, request.sequence);
}

void complete_grant(Record& record, const Key& key, const Moment& now) {
  if (!find_entry(record.holders, key.id)->pending_until) return;
  advance_to(record, now, key.id);
  Holder& holder = *find_entry(record.holders, key.id);
  holder.pending_until.reset();
  if (!holder.owner.empty()) holder.key_times = {key.created, key.expires};
  count_sequence(record, holder, now);
  advance_to(record, now, key.id);
}

void remove_entry(Record& record, const std::string& id, const Moment& now) {
  // Time is applied first. Otherwise a turn that comes only now would be dated from someone's running out.
  advance_to(record, now, id);
  std::erase_if(record.holders, [&](const Holder& holder) { return holder.id == id; });
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return waiter.id == id; });
  advance_to(record, now);
}

void drop_abandoned_queue(Record& record, const Moment& now) {
  if (record.holders.empty()) skip_the_dead(record, record.waiters.size(), now);
}

const Holder* holder_awaiting_migration(const Record& record, const Moment& now) {
  if (record.format == current_record_format) return nullptr;
  const auto found = std::ranges::find_if(record.holders, [&](const Holder& holder) {
    return has_watchers(holder) && now.earliest < holder.expires;
  });
  return found == record.holders.end() ? nullptr : &*found;
}

std::optional<std::size_t> place_of(const Record& record, const std::string& id) {
  const Waiter* waiter = find_entry(record.waiters, id);
  if (waiter == nullptr) return std::nullopt;
  return waiter - record.waiters.data();
}

Duration pause_before_next_look(const Record& record, const Applicant& applicant, const Moment& now) {
  // A hold that has lasted long is likely to last longer, and a slower hand-off then matters less.
  StoreTime last_change{};
  for (const auto& holder : record.holders) last_change = std::max(last_change, holder.since);
  if (!record.waiters.empty()) {
    last_change = std::max(last_change, record.waiters.front().due_since.value_or(last_change));
  }
  const Duration quickest_poll = applicant.pace.quickest_poll;
  const Duration at_head =
      std::max(std::min((now.guess - last_change) / 50, slowest_poll_at_head), quickest_poll);

  const auto queued_at = place_of(record, applicant.id);
  const std::size_t place =
      queued_at.value_or(place_on_arrival(record, applicant.request, applicant.arrival));
  Duration pause = poll_at(at_head, place, record, applicant.request);
  if (queued_at) pause = std::min(pause, record.waiters[place].poll);
  if (const auto skipping = skipping_time(record, place)) {
    pause = std::min(pause, std::max(*skipping - now.guess, quickest_poll));
  }
  return pause;
}

}  // namespace holdfast
