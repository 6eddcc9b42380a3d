#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lock/status.h"

namespace holdfast {

struct Holder {
  std::string id;
  Identity identity;
  StoreTime since;
  StoreTime expires;
  /// The ttl of the grant.
  Duration term{};
  std::uint64_t fence = 0;
  std::size_t slot = 0;
  bool shared = false;
  bool watched = false;
  /// The ids of the jobs that were given the key, and are keeping the hold alive.
  std::vector<std::string> borrowers;
  /// The hold has a classic half too.
  bool classic = false;
  std::optional<Eviction> eviction;

  bool operator==(const Holder&) const = default;
};

struct Waiter {
  std::string id;
  Identity identity;
  /// Its arrival, by which the queue is sorted.
  StoreTime since;
  /// It looks at the lock at least this often.
  Duration poll{};
  bool shared = false;
  /// After this it has surely stopped waiting.
  std::optional<StoreTime> gives_up;
  /// Since when it could have taken the lock.
  std::optional<StoreTime> due_since;

  bool operator==(const Waiter&) const = default;
};

/// The last forced unlock, so that a holder whose entry it removed can still be told who did it and why.
struct PastEviction {
  Eviction eviction;
  std::vector<std::string> holder_ids;
};

/// All that is stored about one lock. Times are whole milliseconds.
struct Record {
  std::string name;
  /// New in every write, so that no version comes round again.
  std::string write_id;
  /// The store was seen to refuse a write whose condition failed.
  bool verified = false;
  /// Of the latest grant.
  std::uint64_t fence = 0;
  Slots slots;
  std::vector<Holder> holders;
  std::vector<Waiter> waiters;
  std::optional<PastEviction> last_eviction;
};

/// The holder or waiter with this id, or null.
template <typename Entries>
auto* find_entry(Entries& entries, const std::string& id) {
  const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.id == id; });
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace holdfast
