#include "lock/queue/lock.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "lock/queue/ended_holds.h"
#include "lock/queue/endings.h"

namespace holdfast {
namespace {

// Every write wakes each watcher, so a long queue must not all watch.
constexpr std::size_t watching_places = 8;
constexpr Duration trusted_without_reading = 1s;
/// A caller that others may be waiting for backs off no longer, or they would skip it as dead.
constexpr Duration longest_queued_back_off = 1s;

using Change = StoredRecord::Change;

/// A grant by anyone else removes a lapsed entry, so a renewal that finds it proves that there was none.
Held held_in_record(Instant until) { return {until, never}; }

std::string describe_slots(const Slots& slots) {
  if (!slots.pool.empty()) return "the pool " + quote(join(slots.pool, ", "));
  return fmt::format("{} slot{}", slots.count, slots.count == 1 ? "" : "s");
}

}  // namespace

QueueLock::QueueLock(RecordStore& store, const std::string& name, const std::string& id,
                     const LockRequest& request, bool classic, const Runtime& runtime)
    : runtime_(runtime),
      stored_(store, name, runtime),
      applicant_{.id = id, .request = request, .classic = classic},
      grant_{.key = provisional_key(name, id, runtime.clock.wall())} {}

QueueLock::QueueLock(RecordStore& store, const Key& key, std::optional<std::string> borrower,
                     const Runtime& runtime)
    : runtime_(runtime),
      stored_(store, key.name, runtime),
      applicant_{.id = key.id},
      grant_{.key = key},
      adopted_(true),
      borrower_(std::move(borrower)),
      involved_(true) {}

void QueueLock::look_ahead(Deadline deadline) {
  stored_.read(deadline);
  looked_ahead_ = true;
}

std::variant<Held, Busy> QueueLock::take(const Attempt& attempt, Deadline deadline) {
  applicant_.ttl = attempt.ttl;
  applicant_.timeout.reset();
  if (attempt.give_up != never)
    applicant_.timeout = std::max<Duration>(attempt.give_up - runtime_.clock.now(), 0s);

  const bool has_looked =
      std::exchange(looked_ahead_, false) && runtime_.clock.now() - stored_.asked_at() < attempt.ttl / 6;
  if (!has_looked) stored_.read(deadline);
  if (!std::exchange(arrived_, true)) applicant_.arrival = arrival_time(stored_.record(), stored_.moment());

  if (stored_.needs_verifying()) {
    if (!stored_.verify_conditions(deadline)) return lost_race();
    return Busy{.status = {.name = grant_.key.name}, .undecided = true};
  }
  if (own_entry() == nullptr) return act_on(decide(stored_.record(), applicant_, stored_.moment()), deadline);

  // An earlier grant of ours landed, though we never heard so.
  if (own_entry()->eviction) {
    release(deadline);
    return lost_race();
  }
  if (const auto held = extend({attempt.ttl}, deadline)) return *held;
  return lost_race();
}

std::variant<Held, Busy> QueueLock::act_on(Decision decision, Deadline deadline) {
  if (auto* grant = std::get_if<decision::Grant>(&decision)) {
    if (const auto held = write_hold(std::move(grant->record), applicant_.ttl, deadline)) return *held;
    return lost_race();
  }
  if (auto* queue = std::get_if<decision::Queue>(&decision)) {
    const bool joins = !is_waiting();
    if (joins && runtime_.clock.now() < join_not_before_) {
      Busy result = busy(queue->record);
      result.place.reset();
      result.pause = std::min(join_not_before_ - runtime_.clock.now(), applicant_.request.longest_poll);
      near_the_head_ = false;
      return result;
    }
    involved_ = true;
    if (stored_.write(std::move(queue->record), joins ? Change::adds_entry : Change::ordinary, deadline) !=
        WriteOutcome::applied)
      return lost_race();
    races_lost_ = 0;
    return busy(stored_.record());
  }
  if (const auto* wait = std::get_if<decision::Wait>(&decision)) return busy(wait->record);

  const std::string name = quote(grant_.key.name);
  if (std::holds_alternative<decision::QueueFull>(decision)) {
    throw Error(Fault::usage,
                fmt::format("The lock {} has {} waiters, which is the limit.", name, limits::waiters),
                "Try again later, or start fewer jobs at once.");
  }
  throw Error(Fault::usage,
              fmt::format("The lock {} is in use with {}, but this caller asks for {}.", name,
                          describe_slots(stored_.record().slots), describe_slots(applicant_.request.slots)),
              "Give every caller the same slots or pool. They can be changed when nobody holds or waits.");
}

Busy QueueLock::busy(const Record& record) {
  Busy result{.status = status_of(record, stored_.moment()),
              .pause = pause_before_next_look(record, applicant_, stored_.moment())};
  result.status.waiters.clear();
  const auto place = place_of(record, applicant_.id);
  if (place) result.place = *place + 1;
  near_the_head_ = place && *place < watching_places;
  return result;
}

Busy QueueLock::lost_race() {
  // A record takes about one write in each round trip, so the window has to grow to that times the crowd.
  const Instant now = runtime_.clock.now();
  const Duration round_trip = std::max<Duration>(now - stored_.asked_at(), 2ms);
  races_lost_ = std::min(races_lost_ + 1, 4);
  const Duration window = std::min<Duration>(round_trip * (1 << (2 * races_lost_)), 30s);
  Duration pause = runtime_.random.up_to(window);
  join_not_before_ = now + pause;

  const auto place = place_of(stored_.record(), applicant_.id);
  if (place == 0U || own_entry() != nullptr) {
    pause = 0s;
  } else if (place || unconfirmed_ || applicant_.timeout == Duration::zero()) {
    pause = runtime_.random.up_to(std::min(window, longest_queued_back_off));
  }
  near_the_head_ = false;
  return {.status = {.name = grant_.key.name},
          .pause = std::min(pause, applicant_.request.longest_poll),
          .undecided = true};
}

Events QueueLock::wakeups() {
  if (!near_the_head_) return {};
  if (!watch_) watch_ = stored_.watch();
  return watch_ ? Events{watch_.get()} : Events{};
}

std::variant<Held, Loss> QueueLock::renew(const Renewal& renewal, Deadline deadline) {
  const Instant give_up = deadline.of_request(runtime_.clock.now());
  for (;;) {
    const auto loss = check(deadline);
    if (released_by_own_work_) return Held{never};
    if (loss && !(loss->still_excludes && renewal.while_stopping)) return *loss;
    if (const auto held = extend(renewal, deadline)) return *held;
    if (runtime_.clock.now() >= give_up) throw stored_.contention();
  }
}

/// The time up to which others have to allow for this caller's work.
std::optional<StoreTime> QueueLock::own_end(const Holder& entry) const {
  if (!borrower_) return entry.expires;
  const Borrower* own = find_entry(entry.borrowers, *borrower_);
  return own != nullptr ? std::optional(own->expires) : std::nullopt;
}

std::optional<Held> QueueLock::extend(const Renewal& renewal, Deadline deadline) {
  const Moment& now = stored_.moment();
  const Duration ttl = borrower_ ? renewal.borrowers_lease : renewal.ttl;
  if (unconfirmed_ && unconfirmed_->ttl == ttl && unconfirmed_->expires == own_end(*own_entry()) &&
      unconfirmed_->until - runtime_.clock.now() > ttl / 2) {
    return note_held(unconfirmed_->until);
  }

  Record record = stored_.record();
  advance_to(record, now, applicant_.id);
  Holder& entry = *find_entry(record.holders, applicant_.id);
  const StoreTime wanted = expiry(now, renewal.ttl);
  // Whoever watches the hold counts on the end that it was promised.
  entry.expires = renewal.may_shorten && !has_watchers(entry) ? wanted : std::max(wanted, entry.expires);
  if (borrower_) {
    if (find_entry(entry.borrowers, *borrower_) == nullptr) entry.borrowers.push_back({*borrower_});
    Borrower& own = *find_entry(entry.borrowers, *borrower_);
    own.expires = std::max(own.expires, expiry(now, ttl));
  }
  if (!adopted_ && !entry.watched) entry.term = renewal.ttl;
  if (entry == *own_entry()) return note_held(stored_.asked_at() + ttl);
  return write_hold(std::move(record), ttl, deadline);
}

std::optional<Held> QueueLock::write_hold(Record record, Duration ttl, Deadline deadline) {
  // It is counted from before the read left, since the store may have told its time at any moment since.
  const Instant until = stored_.asked_at() + ttl;
  unconfirmed_ = Extension{ttl, own_end(*find_entry(record.holders, applicant_.id)), until};
  involved_ = true;
  const Change change = own_entry() == nullptr && !is_waiting() ? Change::adds_entry : Change::ordinary;
  if (stored_.write(std::move(record), change, deadline) != WriteOutcome::applied) return std::nullopt;
  return note_held(until);
}

Held QueueLock::note_held(Instant until) {
  const Holder& entry = *own_entry();
  if (!adopted_) grant_.key = {grant_.key.name, entry.since, entry.id, entry.expires};
  grant_ = {grant_.key, entry.fence, stored_.record().slots.label(entry.slot), entry.term};
  unconfirmed_.reset();
  held_until_ = until;
  races_lost_ = 0;
  near_the_head_ = false;
  return held_in_record(until);
}

std::optional<Loss> QueueLock::check(Deadline deadline) {
  if (released_by_own_work_) return std::nullopt;
  stored_.read(deadline);
  stored_.throw_if_denied();
  if (const Holder* entry = own_entry()) grant_.term = entry->term;
  return notice_loss();
}

/// What the record, as last read, says of this hold.
std::optional<Loss> QueueLock::notice_loss() {
  const Holder* entry = own_entry();
  if (const auto eviction = eviction_of(stored_.record(), applicant_.id)) {
    released_by_own_work_ = std::ranges::count(eviction->spared, borrower_.value_or(applicant_.id)) > 0 &&
                            (borrower_ || !adopted_);
    if (released_by_own_work_) return std::nullopt;
    return Loss{Loss::Kind::evicted, describe(*eviction), entry != nullptr};
  }
  if (entry == nullptr) {
    const auto& holders = stored_.record().holders;
    const bool lapsed = held_until_ && runtime_.clock.now() >= *held_until_;
    std::string reason = lapsed ? "its lease ran out" : "it was released or unlocked, or it ran out";
    if (!holders.empty()) reason += ", and now it is held by " + describe(holders.back().identity);
    return Loss{Loss::Kind::lost, reason};
  }
  if (adopted_ && stored_.moment().earliest >= entry->expires) {
    return Loss{Loss::Kind::lost, "it expired at " + format_rfc3339(entry->expires)};
  }
  return std::nullopt;
}

bool QueueLock::saw_eviction_end(const std::string& id) const {
  return find_entry(stored_.record().holders, id) == nullptr && eviction_of(stored_.record(), id);
}

Release QueueLock::release(Deadline deadline) {
  // After a short hold that nobody waited for, the record is most likely as it was, and a read is saved.
  bool guessing = stored_.known() && stored_.record().waiters.empty() &&
                  runtime_.clock.now() - stored_.asked_at() < trusted_without_reading;
  const Instant give_up = deadline.of_request(runtime_.clock.now());
  while (involved_ && !released_by_own_work_) {
    if (!guessing) stored_.read(deadline);
    // A caller that has never seen the record cannot tell a refusal from a hold that is gone.
    if (adopted_) stored_.throw_if_denied();
    const bool holds = own_entry() != nullptr;
    note_outcome_of_removal();
    if (std::exchange(guessing, false) && holds) guessed_record_ = stored_.record();
    // Even without an entry a write is needed, if only a new version can stop a stray grant from landing.
    if (released_by_own_work_ || (!holds && !is_waiting() && !stored_.write_may_yet_land())) break;

    Record record = stored_.record();
    leave(record, applicant_.id, stored_.moment());
    if (stored_.write(std::move(record), Change::ordinary, deadline) == WriteOutcome::applied) break;
    // Waiters that leave in a crowd back off. A holder does not, since everyone waits for it.
    if ((!holds && ++races_lost_ % 3 == 0) || runtime_.clock.now() >= give_up) throw stored_.contention();
  }
  involved_ = arrived_ = looked_ahead_ = near_the_head_ = false;
  unconfirmed_.reset();
  held_until_.reset();
  guessed_record_.reset();
  if (released_by_own_work_) return {ReleaseOutcome::released};
  return std::exchange(removed_, {ReleaseOutcome::not_held});
}

/// An entry that is gone without a trace, after it was seen, was taken out by this caller's own last write.
/// If the release skipped its read, someone else may have removed the entry first, so that is checked.
void QueueLock::note_outcome_of_removal() {
  const auto guess = std::exchange(guessed_record_, std::nullopt);
  const auto loss = notice_loss();
  if (loss && loss->kind == Loss::Kind::evicted) {
    removed_ = {ReleaseOutcome::evicted, loss->reason};
  } else if (const Holder* entry = own_entry()) {
    removed_ = {stored_.moment().earliest >= entry->expires ? ReleaseOutcome::lapsed
                                                            : ReleaseOutcome::released};
  } else if (!stored_.snapshot().bytes ||
             (guess && !stored_.is_own_write() &&
              !removed_by_owner(applicant_.id, *guess, stored_.record(), stored_.moment()))) {
    removed_ = {ReleaseOutcome::not_held};
  }
}

std::optional<Loss> QueueLock::hand_back(Duration term, Deadline deadline) {
  if (released_by_own_work_) return std::nullopt;
  const auto leave_as_borrower = [&](Record& record) {
    // Once this caller has left, whatever happens to the hold is no loss of its own.
    const bool has_left = handing_back_ && (own_entry() == nullptr || !own_end(*own_entry()));
    if (!has_left) loss_at_hand_back_ = notice_loss();
    handing_back_ = true;
    const auto extension = has_left || loss_at_hand_back_ ? std::nullopt : std::optional(term);
    holdfast::hand_back(record, applicant_.id, borrower_.value_or(""), extension, stored_.moment());
  };
  stored_.read(deadline);
  stored_.update(leave_as_borrower, Change::ordinary, deadline);
  return loss_at_hand_back_;
}

std::vector<std::string> QueueLock::read_holder_ids(Deadline deadline) {
  stored_.read(deadline);
  std::vector<std::string> ids;
  for (const auto& holder : stored_.record().holders) {
    if (stored_.moment().earliest < holder.expires) ids.push_back(holder.id);
  }
  return ids;
}

}  // namespace holdfast
