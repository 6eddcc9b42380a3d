#include "lock/queue/rules.h"

#include <algorithm>

#include "base/limits.h"
#include "lock/queue/crowds.h"
#include "lock/queue/dead_waiters.h"
#include "lock/queue/ended_holds.h"
#include "lock/queue/freezes.h"
#include "lock/queue/pools.h"
#include "lock/queue/removed_callers.h"
#include "lock/queue/reservations.h"
#include "lock/queue/sequences.h"
#include "lock/queue/slots.h"

namespace holdfast {
namespace {

constexpr Duration slowest_poll_at_head = 1s;

/// Notes who at the front of the queue could all hold the lock now. Nobody passes one who could not, so a
/// stream of shared holders cannot starve an exclusive one, nor small counts a large one.
void note_turns(Record& record, StoreTime turn_came) {
  if (record.waiters.empty()) return;
  Room room(record);
  std::size_t due = 0;
  for (; !record.freeze && due < record.waiters.size() && room.fits(record.waiters[due]); ++due)
    room.let_in(record.waiters[due]);
  for (std::size_t place = 0; place < record.waiters.size(); ++place) {
    Waiter& waiter = record.waiters[place];
    if (place != due || record.freeze) waiter.check_in_at.reset();
    if (place >= due) {
      waiter.due_since.reset();
    } else if (!waiter.due_since) {
      waiter.due_since = std::max(turn_came, waiter.since);
    }
  }
  if (!record.freeze) ask_to_check_in(record, due, room, turn_came);
}

/// Gives the latest end among those holders. They leave in the order of their ends, so that history and the
/// order of a pool do not depend on when somebody looks.
std::optional<StoreTime> drop_holders_that_ran_out(Record& record, const Moment& now,
                                                   const std::string& spared) {
  std::vector<std::pair<StoreTime, std::string>> ends;
  for (Holder& holder : record.holders) {
    if (holder.id != spared && now.earliest >= end_of(holder)) {
      ends.emplace_back(end_of(holder), holder.id);
      remember_end(record, holder);
      continue;
    }
    std::erase_if(holder.borrowers, [&](const Borrower& borrower) {
      if (now.earliest < borrower.expires) return false;
      holder.last_used = std::max(holder.last_used.value_or(borrower.expires), borrower.expires);
      return true;
    });
  }
  std::ranges::sort(ends);
  for (const auto& [end, id] : ends) take_out_holder(record, id, end);
  return ends.empty() ? std::nullopt : std::optional(ends.back().first);
}

/// Each round of holders that is ahead makes a waiter look less often.
Duration poll_at(Duration at_head, std::size_t place, const Record& record, const Applicant& applicant) {
  const std::size_t rounds = 1 + place / std::max<std::size_t>(record.slots.count, 1);
  const StorePace& pace = applicant.pace;
  const Duration for_its_place = pace.poll_for_each_place * static_cast<int>(place);
  // In a long queue the first waiter slows down too, so that all together look about as often as in a short
  // one.
  const Duration for_the_crowd = pace.poll_for_each_place *
                                 static_cast<int>(std::min(record.waiters.size(), pace.most_waiters)) /
                                 static_cast<int>(pace.most_waiters);
  return std::min(applicant.request.longest_poll_at(pace),
                  std::max({at_head * static_cast<int>(rounds), for_its_place, for_the_crowd}));
}

/// A waiter must look at least this often for as long as it waits, even if others pass it. That is common in
/// a rush, so a caller that joins near the front promises only the pause of the last place.
Duration longest_pause_to_promise(std::size_t place, const Record& record, const Applicant& applicant) {
  const Duration in_last_place = applicant.pace.poll_for_each_place * std::ssize(record.waiters);
  return std::max(poll_at(slowest_poll_at_head, place, record, applicant),
                  std::min(in_last_place, applicant.request.longest_poll_at(applicant.pace)));
}

void join_queue(Record& record, const Applicant& applicant, const Moment& now) {
  const LockRequest& request = applicant.request;
  const std::size_t place = place_on_arrival(record, request, applicant.arrival);
  Waiter waiter{.id = applicant.id,
                .identity = request.identity,
                .since = applicant.arrival,
                .poll = longest_pause_to_promise(place, record, applicant),
                .shared = request.shared,
                .time_to_write = std::chrono::ceil<std::chrono::seconds>(applicant.pace.time_to_write),
                .priority = request.priority,
                .sequence = request.sequence,
                .owner = request.owner,
                .count = request.count};
  mark_twins(record, request);
  if (applicant.timeout)
    waiter.gives_up = expiry(now, *applicant.timeout + time_to_take_its_turn(record, waiter));
  record.waiters.insert(record.waiters.begin() + static_cast<std::ptrdiff_t>(place), std::move(waiter));
}

std::vector<std::string> slots_to_grant(const Record& record, const LockRequest& request) {
  if (request.shared) return {record.slots.label(0)};
  std::vector<std::string> slots = record.slots.not_held_by(record.holders);
  slots.resize(request.count);
  return slots;
}

void grant(Record& record, const Applicant& applicant, std::vector<std::string> slots, const Moment& now) {
  const LockRequest& request = applicant.request;
  // A caller that loses one of several names while it waits for the rest comes back under the same id.
  std::erase_if(record.ended, [&](const EndedHold& ended) { return ended.id == applicant.id; });
  record.holders.push_back(
      {.id = applicant.id,
       .identity = request.identity,
       .since = whole_milliseconds(now.guess),
       .expires = expiry(now, applicant.ttl),
       .term = std::min(applicant.ttl, request.longest_term),
       .fence = ++record.fence,
       .slots = std::move(slots),
       .shared = request.shared,
       .watched = request.watched,
       .classic = applicant.classic,
       .job = request.job,
       .sequence = request.sequence,
       .owner = request.owner,
       .attempt = request.attempt,
       .waited = std::max<Duration>(whole_milliseconds(now.guess) - applicant.arrival, 0s)});
  if (request.needs_completing()) record.holders.back().pending_until = pending_until(now, applicant.ttl);
  record.holders.back().has_twin = mark_twins(record, request);
  if (applicant.will_renew) record.holders.back().late_at = renewal_is_late_at(now, applicant.ttl);
  note_successor(record, record.holders.back());
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return waiter.id == applicant.id; });
  if (!applicant.is_partial) complete_grant(record, key_of(record, record.holders.back()), now);
  advance_to(record, now);
}

bool is_anyone_asked_to_check_in(const Record& record) {
  return std::ranges::any_of(record.waiters,
                             [](const Waiter& waiter) { return waiter.check_in_at.has_value(); });
}

Decision decide_in_queue(Record record, const Applicant& applicant, const Moment& now) {
  if (applicant.request.count > record.slots.count) return decision::CountTooLarge{record.slots};
  const bool was_queued = place_of(record, applicant.id).has_value();
  const bool was_anyone_asked = is_anyone_asked_to_check_in(record);
  if (!was_queued) {
    join_queue(record, applicant, now);
    advance_to(record, now, applicant.id);
  }
  const auto my_place = [&] { return place_of(record, applicant.id).value_or(0); };
  const auto my_turn = [&] { return record.waiters[my_place()].due_since.has_value(); };

  const bool skipped = !my_turn() && skip_the_dead(record, my_place(), now);
  if (skipped) advance_to(record, now, applicant.id);

  if (my_turn()) {
    grant(record, applicant, slots_to_grant(record, applicant.request), now);
    return decision::Grant{std::move(record)};
  }
  if (!was_queued && applicant.timeout == Duration::zero()) {
    remove_entry(record, applicant.id, now);
    // Callers that only try once would otherwise never find out that whoever keeps them out is dead.
    if (!was_anyone_asked && is_anyone_asked_to_check_in(record)) return decision::Queue{std::move(record)};
    return decision::Wait{std::move(record)};
  }
  if (!was_queued && record.waiters.size() > limits::waiters) return decision::QueueFull{};
  const bool checked_in = check_in(record, my_place(), applicant.pace.between_check_ins, now);
  if (checked_in || skipped || !was_queued) return decision::Queue{std::move(record)};
  return decision::Wait{std::move(record)};
}

/// A re-run ends what its earlier attempt left. It takes the same slots if it still can, and else it queues.
Decision decide_as_rerun(Record record, const std::string& left, const Applicant& applicant,
                         const Moment& now) {
  std::vector<std::string> slots = take_over(record, left, applicant.request.identity, now);
  if (slots.size() == applicant.request.count && has_all_slots(record, slots)) {
    grant(record, applicant, std::move(slots), now);
    return decision::Grant{.record = std::move(record), .is_takeover = true};
  }
  advance_to(record, now, applicant.id);
  Decision decision = decide_in_queue(std::move(record), applicant, now);
  if (auto* granted = std::get_if<decision::Grant>(&decision)) granted->is_takeover = true;
  if (auto* waiting = std::get_if<decision::Wait>(&decision))
    return decision::Queue{std::move(waiting->record)};
  return decision;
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
  last_to_run_out = std::max(last_to_run_out, drop_holders_that_ran_out(record, now, spared));
  std::erase_if(record.waiters, [&](const Waiter& waiter) {
    if (!waiter.gives_up || now.earliest < *waiter.gives_up || waiter.id == spared) return false;
    last_to_run_out = std::max(last_to_run_out, waiter.gives_up);
    return true;
  });
  forget_unused_groups(record, now);
  forget_old_removed_entries(record, now);
  forget_old_removed_callers(record, now);
  note_turns(record, last_to_run_out.value_or(whole_milliseconds(now.guess)));
}

Decision decide(Record record, const Applicant& applicant, const Moment& now) {
  const LockRequest& request = applicant.request;
  advance_to(record, now, applicant.id);
  if (holder_awaiting_migration(record, now) != nullptr) return decision::Wait{std::move(record)};
  if (const GroupMark* newer = superseding_mark(record, request.sequence))
    return decision::TurnedAway{record, *newer};
  if (!has_room_for_group(record, request.sequence)) return decision::TooManyGroups{};
  if (freeze_outlasts(record, applicant.timeout, now)) return decision::TurnedAway{std::move(record)};
  if (applicant.expects_stored_pool && !record.slots.is_stored) return decision::PoolDropped{};
  if (!agree_on_slots(record, request, now)) return decision::SlotsDisagree{};
  if (record.freeze) return decide_in_queue(std::move(record), applicant, now);

  if (const Holder* own = reservation_of(record, request.owner)) {
    if (!is_being_taken(*own, now)) return decision::Reenter{*own};
    // A turn of its own would give the owner a second slot. So it waits outside the queue.
    if (!place_of(record, applicant.id)) return decision::Wait{std::move(record)};
    remove_entry(record, applicant.id, now);
    return decision::Queue{std::move(record)};
  }
  if (const Holder* left = left_by_earlier_attempt(record, request)) {
    const std::string id = left->id;
    return decide_as_rerun(std::move(record), id, applicant, now);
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
  take_out_holder(record, id, now.guess);
  std::erase_if(record.waiters, [&](const Waiter& waiter) { return waiter.id == id; });
  advance_to(record, now);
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
  Duration pause = poll_at(at_head, place, record, applicant);
  if (queued_at) pause = std::min(pause, record.waiters[place].poll);
  if (const auto skipping = skipping_time(record, place)) {
    pause = std::min(pause, std::max(*skipping - now.guess, quickest_poll));
  }
  return pause;
}

}  // namespace holdfast
