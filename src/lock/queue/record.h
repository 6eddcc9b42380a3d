#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lock/status.h"
#include "lock/store_pace.h"

namespace holdfast {

/// The store's time at a read. The bounds decide who holds the lock; the guess decides only whose turn it is.
struct Moment {
  StoreTime earliest;
  StoreTime latest;
  StoreTime guess;
};

/// A job that was given a hold's key, and works under it.
struct Borrower {
  std::string id;
  /// Its work has stopped by then, unless it renews.
  StoreTime expires;
  /// As for a holder.
  std::optional<StoreTime> late_at;

  bool operator==(const Borrower&) const = default;
};

/// The two times in a key.
struct KeyTimes {
  StoreTime created;
  StoreTime expires;

  bool operator==(const KeyTimes&) const = default;
};

struct Holder {
  std::string id;
  Identity identity;
  StoreTime since;
  StoreTime expires;
  /// How far ahead a job that works under the hold keeps it: as a rule, how long it was granted for.
  Duration term{};
  std::uint64_t fence = 0;
  /// They are kept by name, since a stored pool changes under its holders.
  std::vector<std::string> slots{"0"};
  bool shared = false;
  /// The process that took the hold stays with it, and will notice an eviction.
  bool watched = false;
  std::vector<Borrower> borrowers;
  /// The hold has a classic half too.
  bool classic = false;
  std::optional<Eviction> eviction;
  /// The token of the workflow job that took the hold, or nothing outside workflows.
  std::string job;
  /// If its owner has not renewed it by then, others make room. Nothing if it is not going to be renewed.
  std::optional<StoreTime> late_at;
  std::optional<Sequence> sequence;
  std::string owner;
  /// Set while its caller still waits for another name or half, so that its sequence and its owner do not
  /// count yet. After this time that caller is taken for dead, and the owner's next one takes its place.
  std::optional<StoreTime> pending_until;
  /// Only with an owner, whose later callers are given the same key.
  std::optional<KeyTimes> key_times;
  /// A later caller of the owner has the key, so the hold stays even if the first caller gives up.
  bool reentered = false;
  std::optional<JobAttempt> attempt;
  /// Another job has come with the same `attempt`, so a re-run could not tell whose hold this is.
  bool has_twin = false;
  Duration waited{};
  /// When the last job under its key left, or its owner acquired it again.
  std::optional<StoreTime> last_used;

  bool operator==(const Holder&) const = default;
};

struct Waiter {
  std::string id;
  Identity identity;
  /// When it arrived.
  StoreTime since;
  /// It looks at the lock at least this often.
  Duration poll{};
  bool shared = false;
  /// After this it has surely stopped waiting.
  std::optional<StoreTime> gives_up;
  /// Since when it could have taken the lock.
  std::optional<StoreTime> due_since;
  /// The time that it needs to read that its turn has come, and to write its grant.
  Duration time_to_write = StorePace{}.time_to_write;
  std::int64_t priority = 0;
  std::optional<Sequence> sequence;
  std::string owner;
  std::size_t count = 1;
  /// It keeps others from a lock that they could have, so from this time on it has to show that it is alive.
  std::optional<StoreTime> check_in_at;

  bool operator==(const Waiter&) const = default;
};

/// A caller that was removed by its id. It may not have heard yet, and must not be granted the lock.
struct RemovedCaller {
  std::string id;
  Eviction order;
  StoreTime at;

  bool operator==(const RemovedCaller&) const = default;
};

/// A hold that did not end by its owner's own hand, kept so that the owner can be told what happened.
struct EndedHold {
  std::string id;
  /// Nothing if it ran out.
  std::optional<Eviction> eviction;
  /// Its key is still out there, and whoever releases it has to hear of a `successor`.
  bool awaits_release = false;
  /// The first caller of another job who was granted what this hold had.
  std::string successor;
  /// These are as they were in its entry. It has no slots if those of the lock have changed since.
  std::vector<std::string> slots;
  bool shared = false;
  bool classic = false;
  std::string job;

  bool operator==(const EndedHold&) const = default;
};

inline constexpr int current_record_format = 2;

/// All that is stored about one lock. Times are whole milliseconds.
struct Record {
  std::string name;
  /// The format that it was read in. It is always written in the current one.
  int format = current_record_format;
  /// It is new in every write, so that no version comes round again.
  std::string write_id;
  /// The store was seen to refuse a write whose condition failed.
  bool verified = false;
  /// The fence of the latest grant.
  std::uint64_t fence = 0;
  Slots slots;
  std::vector<Holder> holders;
  /// They are in the order in which they will be served.
  std::vector<Waiter> waiters;
  /// The latest few, oldest first.
  std::vector<EndedHold> ended;
  /// It never changes, and so tells this record from one that was made anew after a deletion.
  std::string first_write_id;
  /// When it was last written, and how many writes it has had in that period of ten seconds.
  StoreTime written;
  std::uint64_t recent_writes = 0;
  std::optional<Freeze> freeze;
  std::vector<GroupMark> groups;
  /// The oldest is first, as in the other lists of what has happened.
  std::vector<RemovedEntry> removed_entries;
  std::vector<RemovedCaller> removed_callers;
  std::vector<HistoryEntry> history;

  bool operator==(const Record&) const = default;
};

inline StoreTime whole_milliseconds(StoreTime time) {
  return std::chrono::floor<std::chrono::milliseconds>(time);
}

/// Whether a process owns or borrows the hold. If none does, there is nobody to be given time to stop.
inline bool has_watchers(const Holder& holder) { return holder.watched || !holder.borrowers.empty(); }

/// Whether the holder's own process is going to renew it.
inline bool has_lease(const Holder& holder) { return holder.watched && holder.late_at; }

/// Since when the waiter should have written: to take its turn, or to check in.
inline std::optional<StoreTime> awaited_since(const Waiter& waiter) {
  return waiter.due_since ? waiter.due_since : waiter.check_in_at;
}

/// A `Party` with the fields that holders and waiters have in common.
template <typename Entry>
Party party_of_entry(const Entry& entry) {
  return {.id = entry.id,
          .identity = entry.identity,
          .since = entry.since,
          .shared = entry.shared,
          .owner = entry.owner,
          .sequence = entry.sequence};
}

/// Drops the oldest of `entries`, which are first, until only `most` are left.
template <typename Entry>
void keep_latest(std::vector<Entry>& entries, std::size_t most) {
  if (entries.size() > most)
    entries.erase(entries.begin(), entries.end() - static_cast<std::ptrdiff_t>(most));
}

}  // namespace holdfast
