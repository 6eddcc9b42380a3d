// A lock as others see it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "lock/identity.h"
#include "lock/request.h"

namespace holdfast {

/// Where a hold is kept: in the record, in the store's classic lock, or in both.
enum class ProtocolName { queue, classic, both };

/// Somebody's order that a hold is to end, by `unlock --force` or by a release of its key.
struct Eviction {
  std::string by;
  std::string reason;
  bool is_release = false;
  /// For a release: the ids of the watchers whose own work gave the order. For them it is no loss.
  std::vector<std::string> spared;
  /// A re-run of the job that took the hold gave the order, and has taken the hold's place.
  bool is_takeover = false;

  bool operator==(const Eviction&) const = default;
};

/// Somebody's order that nobody is to be granted the lock.
struct Freeze {
  Identity by;
  std::string reason;
  StoreTime since;
  /// With none it lasts until it is lifted.
  std::optional<StoreTime> until;

  bool operator==(const Freeze&) const = default;
};

/// An entry that was taken out of a stored pool, and has not been added again.
struct RemovedEntry {
  std::string entry;
  std::string by;
  std::string reason;
  StoreTime at;

  bool operator==(const RemovedEntry&) const = default;
};

/// The highest sequence that has been granted in one group.
struct GroupMark {
  Sequence highest;
  Identity granted_to;
  StoreTime granted_at;

  bool operator==(const GroupMark&) const = default;
};

/// A holder or a waiter. Classic locks know only some of this.
struct Party {
  std::string id;
  Identity identity;
  std::optional<StoreTime> since;
  bool shared = false;
  // These four are for holders only.
  std::optional<StoreTime> expires;
  std::optional<std::uint64_t> fence;
  std::vector<std::string> slots;
  std::optional<Eviction> eviction;
  ProtocolName protocol = ProtocolName::classic;
  /// A holder that no process stays with.
  bool is_reservation = false;
  std::string owner;
  std::int64_t priority = 0;
  std::optional<Sequence> sequence;
  /// How many slots it has or needs.
  std::size_t count = 1;
  /// Its end is that of a lease, which moves for as long as the holder lives.
  bool has_lease = false;
  /// How many jobs work under its key.
  std::size_t jobs = 0;
  /// For a reservation that no job works under: since when.
  std::optional<StoreTime> unused_since;
  /// Since when it should have renewed its lease, or as a waiter have taken its turn. It is probably dead.
  std::optional<StoreTime> overdue_since;

  bool operator==(const Party&) const = default;
};

/// One thing that has happened to a lock.
struct HistoryEntry {
  enum class Kind { hold, wait, freeze, pool };
  enum class Outcome {
    ongoing,
    released,
    /// A fixed end came.
    expired,
    /// A lease was not renewed.
    lost,
    evicted,
    taken_over,
    lifted,
    /// A later freeze took its place.
    replaced,
    added,
    removed,
    dropped,
  };

  Kind kind = Kind::hold;
  Outcome outcome = Outcome::ongoing;
  /// Who did it and when. Its `slots` are the entries of a change to the pool, and its `eviction` says who
  /// ended a hold, wait or freeze. Long text is shortened.
  Party party;
  Duration waited{};
  Duration lasted{};
  /// Of a freeze, or of a change to the pool.
  std::string reason;

  [[nodiscard]] StoreTime start() const { return party.since.value_or(StoreTime()); }
  [[nodiscard]] StoreTime end() const { return start() + lasted; }

  bool operator==(const HistoryEntry&) const = default;
};

struct LockStatus {
  std::string name;
  StoreTime now;
  Slots slots;
  std::vector<Party> holders;
  /// They are in the order in which they will be served.
  std::vector<Party> waiters;
  /// The store has no record of this name and nobody holds it. Never set where a hold leaves no record.
  bool never_used = false;
  std::optional<Freeze> freeze;
  std::vector<GroupMark> groups;
  std::vector<RemovedEntry> removed_entries;
  /// Includes the present holds and the present freeze. What started last is first.
  std::vector<HistoryEntry> history;

  /// The slots that nobody holds, in the order in which they are given out.
  [[nodiscard]] std::vector<std::string> free_slots() const { return slots.not_held_by(holders); }

  /// The hold that ended last, if history still has one.
  [[nodiscard]] const HistoryEntry* last_hold() const;
};

/// The locks of a whole store.
struct Survey {
  /// They are sorted by name.
  std::vector<LockStatus> locks;
  /// One error for each record that cannot be read.
  std::vector<Error> unreadable;
  /// The store cannot list locks that have no record.
  bool lacks_classic_locks = false;
};

/// The entry with this id, or null.
template <typename Entries>
auto* find_entry(Entries& entries, const std::string& id) {
  const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.id == id; });
  return found == entries.end() ? nullptr : &*found;
}

template <typename Entries>
std::vector<std::string> ids_of(const Entries& entries) {
  std::vector<std::string> ids;
  for (const auto& entry : entries) ids.push_back(entry.id);
  return ids;
}

}  // namespace holdfast
