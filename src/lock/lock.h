#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "lock/key.h"
#include "lock/request.h"
#include "lock/status.h"

namespace holdfast {

/// One name that is held.
struct Grant {
  Key key;
  /// Classic locks have no fence.
  std::optional<std::uint64_t> fence;
  /// The slot's number, from "0", or the pool entry. Several have commas between them.
  std::string slot = "0";
  /// How long the hold was first taken for. A job that borrows its key keeps it this far ahead.
  Duration term{};
  /// Its end as the record has it. Classic locks leave it out.
  std::optional<StoreTime> end;
  /// It is a reservation that the caller's owner had already, and that stays if the caller gives up.
  bool is_reentered = false;
  /// It has taken the place of a hold that an earlier attempt of the caller's job left.
  bool is_takeover = false;
  /// The lock has slots or a pool, so `slot` is worth telling.
  bool has_slots = false;
};

/// What the record says of the hold that a key stands for.
struct FoundHold {
  Key key;
  ProtocolName protocol;
  /// A process owns or borrows the hold, and counts on the end that it was promised.
  bool is_watched = false;
  /// Another caller with the same owner has been given its key too.
  bool is_reentered = false;
};

inline std::vector<Key> keys_of(const std::vector<Grant>& grants) {
  std::vector<Key> keys(grants.size());
  std::ranges::transform(grants, keys.begin(), &Grant::key);
  return keys;
}

struct Held {
  /// Nobody else can get the lock before this. It is counted from before the request that it rests on left.
  Instant until;
  /// A renewal that succeeds before this proves that nobody else has held the lock. It is later than `until`
  /// for a record, since any other grant would have removed the entry.
  Instant renewable_until = until;
  /// Where many renew one record: the shortest lease that leaves time for all of them. Otherwise zero.
  Duration lease_for_crowd{};
};

inline Held earliest(const Held& one, const Held& other) {
  return {std::min(one.until, other.until), std::min(one.renewable_until, other.renewable_until),
          std::max(one.lease_for_crowd, other.lease_for_crowd)};
}

struct Busy {
  /// Only the holders, the slots and the freeze are filled in.
  LockStatus status;
  /// The caller's place in the queue, from 1, if it is in one.
  std::optional<std::size_t> place;
  /// How long to wait before the next attempt.
  Duration pause{};
  /// The attempt says nothing about whether the lock is free, as when it only lost a race for the record.
  bool undecided = false;
  /// An undecided attempt has done one more of the steps that a grant takes, so it is no reason to give up.
  bool made_progress = false;
  /// An undecided attempt has found that part of the lock ran out while the rest was being taken.
  bool ran_out = false;
  /// Waiting cannot help: the caller is superseded, or a freeze lasts for longer than it would wait.
  bool is_turned_away = false;
  std::optional<GroupMark> superseded_by;
  /// The nearest waiter that came later than the caller, and yet is ahead of it.
  std::optional<Party> passed_by;
  /// An undecided attempt has found a reservation of the caller's owner, which `ReentrantLock` goes on with.
  std::optional<FoundHold> own_reservation;
  /// How many slots or entries the caller needs.
  std::size_t count = 1;
  /// Of the waiters ahead that need several, the one that needs the most.
  std::optional<Party> largest_ahead;
  /// How many waiters the store suits, if the caller's place is beyond that.
  std::optional<std::size_t> suits_waiters;
};

struct Loss {
  enum class Kind {
    /// The lease ran out or was taken over, or the connection that held the lock is gone.
    lost,
    /// Someone else unlocked it by force, or released its key.
    evicted,
    /// The fixed end came.
    expired,
    /// Only from `complete`: a freeze or another caller came first, before any work had started.
    overruled,
  };
  Kind kind;
  /// A clause that follows "Lost the lock NAME: ".
  std::string reason;
  /// The holder was only told to stop. Until it has, it still excludes others, and may renew.
  bool still_excludes = false;
};

struct Attempt {
  /// How long a grant stands without a renewal.
  Duration ttl;
  /// When the caller will stop waiting. If that has passed this is the only try, and it joins no queue.
  Instant give_up = never;
  Renewing renewing = Renewing::not_at_all;
  /// The lock is only one of the caller's names or halves, so a grant has to be followed by `complete`.
  bool is_partial = false;
};

/// The last step in taking a lock of several names or halves.
struct Completion {
  /// The record is read again, unless it has been since this moment.
  Instant look_after = Instant::min();
  /// The key that the caller is going to give out, where that is not the entry's own.
  std::optional<Key> key;
  /// Set if the hold is an adopted reservation, which this request asks for again.
  std::optional<LockRequest> reentry;
};

struct Renewal {
  /// The hold is to stand for this long from now.
  Duration ttl;
  bool may_shorten = false;
  /// The holder knows that it was told to stop, and needs the lock while it does.
  bool while_stopping = false;
  /// For a borrower: how long an eviction or a release has to wait for it, if it does not renew again.
  Duration borrowers_lease{};
  Renewing renewing = Renewing::not_at_all;
  /// The caller is still taking the lock, so no work counts on the new end yet.
  bool while_taking = false;
  /// From now on, a job that works under the hold keeps it no further ahead than this.
  Duration longest_term = Duration::max();
  /// For a classic half that may be shortened: its record shows that no process counts on its end any more.
  bool is_known_unwatched = false;

  /// Whether a process counts on the new end, so that nobody may move it earlier afterwards.
  [[nodiscard]] bool is_counted_on() const { return !may_shorten && !while_taking; }
};

/// What a release found. They are in the order in which one name's outcome overrides another's.
enum class ReleaseOutcome {
  released,
  /// The hold's time had run out, and no other job has had the lock since.
  lapsed,
  /// There was no hold to release.
  not_held,
  /// Someone else had told the holder to stop.
  evicted,
  /// Only for a key: the hold had ended without a release, and another job has had the lock since.
  overtaken,
  /// Only for a key: the lock is not free yet, because others still work under it.
  in_use,
};

struct Release {
  ReleaseOutcome outcome;
  /// For the last three outcomes, a clause that says who did what.
  std::string reason;
};

/// What the wait loop asks again and again: a lock, or run-once's election.
class Awaited {
public:
  virtual ~Awaited() = default;

  /// One attempt, which never sleeps and ends by its deadline.
  virtual std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) = 0;

  /// When one of these is set, a waiter should `take` again without waiting for its pause to end.
  virtual Events wakeups() { return {}; }
};

/// One caller's side of a lock. Each call is a single attempt that never sleeps and ends by its deadline.
/// After a transient error the same call may be made again, and must then find out what the first one did.
///
/// Once it is held, its only wakeups are the connections that the lock rests on. When one is set, the holder
/// should `check` at once.
class Lock : public Awaited {
public:
  /// Does the reading that the next `take` would start with, so that it can overlap other requests. It
  /// changes nothing in the store, and nothing comes of it if no `take` follows.
  virtual void look_ahead(Deadline /*deadline*/) {}

  /// The caller waits for another lock first, so this one may close a connection that it does not need yet.
  virtual void rest() {}

  /// For a caller that waits for another name. If this lock is frozen until after `give_up`, it gives the
  /// `Busy` that turns the caller away. It goes by the last read of the record, or makes the first.
  virtual std::optional<Busy> frozen_past(Instant /*give_up*/, Deadline /*deadline*/) { return std::nullopt; }

  /// Is called after a partial grant, once the caller has all its other names and halves. From then on its
  /// sequence supersedes others, and its owner can find the hold. On a loss, the caller must give all back.
  virtual std::optional<Loss> complete(const Completion& /*completion*/, Deadline /*deadline*/) {
    return std::nullopt;
  }

  virtual std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) = 0;

  /// Asks whether the lock is still held, and changes nothing. Only a renewal extends `until`.
  virtual std::optional<Loss> check(Deadline deadline) = 0;

  /// Gives up whatever the caller has: a hold, a place in the queue, or a grant whose reply was lost.
  /// `take` may be called again afterwards.
  virtual Release release(Deadline deadline) = 0;

  /// False if the caller has at most a place in a queue, which keeps nobody out for long if it is left there.
  [[nodiscard]] virtual bool may_be_granted() const { return true; }

  /// Throws if any look or release so far has found that somebody removed this caller by its id.
  virtual void throw_if_removed_by_id() const {}

  /// A borrower's last call, in place of `release`. It leaves the hold standing for `term`, unless the hold
  /// was told to end and was only waiting for this borrower.
  virtual std::optional<Loss> hand_back(Duration term, Deadline deadline) {
    const auto result = renew({term}, deadline);
    const auto* loss = std::get_if<Loss>(&result);
    return loss != nullptr ? std::optional(*loss) : std::nullopt;
  }

  /// Whether the work under this hold has released its key. The lock then acts as if it were held for ever,
  /// and sends nothing more, so that the work is not stopped for a loss that it asked for.
  [[nodiscard]] virtual bool was_released_by_own_work() const { return false; }

  /// One for each name. They are complete once it is held. Before that, their keys are good for a release.
  [[nodiscard]] virtual std::vector<Grant> grants() const = 0;
};

}  // namespace holdfast
