// The rules of the queue, as functions of a record and the time. They do no I/O.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "lock/queue/record.h"

namespace holdfast {

/// The store's time at a read. The bounds decide who holds the lock; the guess decides only whose turn it is.
struct Moment {
  StoreTime earliest;
  StoreTime latest;
  StoreTime guess;
};

struct Applicant {
  std::string id;
  LockRequest request;
  bool classic = false;
  Duration ttl{};
  /// From `arrival_time`, at the caller's first look.
  StoreTime arrival;
  /// How much longer the caller will wait. None is for ever; with zero it joins no queue.
  std::optional<Duration> timeout;
};

namespace decision {
/// Write this record, in which the caller holds the lock.
struct Grant {
  Record record;
};
/// Write this record, in which the caller has joined the queue or cleared it of the dead.
struct Queue {
  Record record;
};
struct Wait {
  Record record;
};
struct SlotsDisagree {};
struct QueueFull {};
}  // namespace decision

using Decision = std::variant<decision::Grant, decision::Queue, decision::Wait, decision::SlotsDisagree,
                              decision::QueueFull>;

/// Its fence starts from the clock, so that it is above that of any record of this name that was deleted.
Record new_record(const std::string& name, const Moment& now);

/// Later than that of everyone who is already in the queue.
StoreTime arrival_time(const Record& record, const Moment& now);

/// A holder that counts `ttl` from before the read has stopped by this time.
StoreTime expiry(const Moment& now, Duration ttl);

/// For a caller that is not among the holders.
Decision decide(Record record, const Applicant& applicant, const Moment& now);

/// Drops whoever has run out of time, except `spared`, and notes whose turn has come. Ends every change.
void advance_to(Record& record, const Moment& now, const std::string& spared = {});

/// Takes out the holder or waiter with this id.
void remove_entry(Record& record, const std::string& id, const Moment& now);

/// Empties the queue of a lock that nobody holds, once a newcomer would take all who are in it for dead.
void drop_abandoned_queue(Record& record, const Moment& now);

/// Whether a forced unlock frees this hold at once, since nobody is there to be given time to stop.
bool is_unwatched(const Holder& holder);

/// Marks these holders as evicted, or removes those that are unwatched. With `at_once` it removes them all.
void evict(Record& record, const std::vector<std::string>& ids, const Eviction& eviction, bool at_once,
           const Moment& now);

/// Of the forced unlock that marked or removed this holder.
std::optional<Eviction> eviction_of(const Record& record, const std::string& id);

/// From 0.
std::optional<std::size_t> place_of(const Record& record, const std::string& id);

/// How long the caller, who is or would be a waiter in the settled `record`, pauses before its next look.
Duration pause_before_next_look(const Record& record, const Applicant& applicant, const Moment& now);

}  // namespace holdfast
