// The rules for ending a hold: by its owner, by force, or with its key. These functions do no I/O.
#pragma once

#include "lock/lock.h"
#include "lock/queue/record.h"

namespace holdfast {

/// Tells these holders to stop, and removes those that have no watchers. With `at_once` it removes them all.
void evict(Record& record, const std::vector<std::string>& ids, const Eviction& eviction, bool at_once,
           const Moment& now);

/// Ends the hold, or the wait, that has this id. Watchers that `order` does not spare are told to stop first,
/// and until they have the outcome is `in_use`. Applying it again changes nothing.
Release release_by_key(Record& record, const std::string& id, const Eviction& order, bool at_once,
                       const Moment& now);

/// The owner of a hold, or a waiter, leaves. A hold that still has borrowers stays until they have stopped.
void leave(Record& record, const std::string& id, const Moment& now);

/// The waiter `id` leaves, and takes all the others out too, since what ended its wait will end theirs. One
/// write then does for all. Any that still wants the lock returns to its place.
void leave_with_all_waiters(Record& record, const std::string& id, const Moment& now);

/// A borrower leaves the hold `id`, and moves its end to `extension` from now, never earlier.
void hand_back(Record& record, const std::string& id, const std::string& borrower,
               std::optional<Duration> extension, const Moment& now);

}  // namespace holdfast
