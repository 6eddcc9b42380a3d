#include "lock/queue/stored_record.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "lock/queue/format.h"

namespace holdfast {

Moment moment_of(const Snapshot& snapshot, WallTime local) {
  const StoreTime latest = snapshot.now + snapshot.resolution;
  return {snapshot.now, latest, std::clamp(as_store_time(local), snapshot.now, latest)};
}

StoredRecord::StoredRecord(RecordStore& store, const std::string& name, const Runtime& runtime)
    : store_(store), id_{RecordKind::lock, name}, runtime_(runtime) {}

void StoredRecord::read(Deadline deadline) {
  const Instant asked_at = runtime_.clock.now();
  Snapshot snapshot = store_.read(id_, snapshot_, deadline);
  const Moment moment = moment_of(snapshot, runtime_.clock.wall());
  if (!snapshot.bytes) {
    record_ = new_record(id_.name, moment);
  } else if (snapshot.version != snapshot_.version) {
    Record record = decode_record(*snapshot.bytes, location());
    if (record.name != id_.name) {
      throw Error(Fault::unusable,
                  fmt::format("The record {} is that of the lock {}, not of {}.", location(),
                              quote(record.name), quote(id_.name)),
                  "If it was copied or renamed to there, delete it.");
    }
    record_ = std::move(record);
  }
  snapshot_ = std::move(snapshot);
  moment_ = moment;
  asked_at_ = asked_at;
  known_ = true;
}

WriteOutcome StoredRecord::write(Record next, bool adds_entry, Deadline deadline) {
  next.write_id = runtime_.random.uuid();
  last_write_id_ = next.write_id;
  next.verified = !needs_verifying();
  const std::size_t budget = store_.capacity() / 4 * 3;
  std::string bytes = encode_record_within(next, budget);
  if (adds_entry && bytes.size() > budget) {
    throw Error(Fault::usage,
                fmt::format("The record of {} would pass this store's limit of {} KB.", quote(id_.name),
                            budget / 1000),
                "Try again when fewer hold or wait, or use a smaller pool or shorter entries in it.");
  }

  known_ = false;
  const auto unanswered_before = std::exchange(unanswered_, snapshot_.version);
  WriteResult result{};
  try {
    result = store_.write(id_, bytes, snapshot_.version, deadline);
  } catch (const Error& error) {
    if (!error.transient()) unanswered_ = unanswered_before;
    throw;
  }
  if (result.outcome == WriteOutcome::applied) {
    snapshot_.bytes = std::move(bytes);
    snapshot_.version = result.version;
    snapshot_.denial.reset();
    record_ = std::move(next);
    known_ = true;
  }
  return result.outcome;
}

bool StoredRecord::needs_verifying() const {
  return !record_.verified && !conditions_verified_ && store_.impossible_version().has_value();
}

bool StoredRecord::verify_conditions(Deadline deadline) {
  known_ = false;
  if (!snapshot_.bytes && write_unverified({}, deadline).outcome != WriteOutcome::applied) return false;
  for (const Version& false_condition : {Version(), store_.impossible_version().value_or("")}) {
    const WriteOutcome outcome = write_unverified(false_condition, deadline).outcome;
    if (outcome == WriteOutcome::unknown) return false;
    if (outcome == WriteOutcome::applied) {
      throw Error(
          Fault::unusable,
          fmt::format("The store ignores conditional writes: it overwrote {} although {} had to fail.",
                      location(), false_condition.empty() ? "If-None-Match" : "If-Match"),
          "Two holders could get the lock there. Add protocol=classic to the store's URL, which needs no "
          "conditions, or use another store. Run-once always needs them.");
    }
  }
  conditions_verified_ = true;
  return true;
}

WriteResult StoredRecord::write_unverified(const Version& condition, Deadline deadline) {
  Record blank = record_;
  blank.write_id = runtime_.random.uuid();
  return store_.write(id_, encode_record(blank), condition, deadline);
}

LockStatus status_of(const Record& record, const Moment& now) {
  LockStatus status{.name = record.name, .now = now.guess, .slots = record.slots};
  for (const auto& holder : record.holders) {
    status.holders.push_back({holder.id, holder.identity, holder.since, holder.shared, holder.expires,
                              holder.fence, record.slots.label(holder.slot), holder.eviction,
                              holder.classic});
  }
  for (const auto& waiter : record.waiters) {
    status.waiters.push_back({waiter.id, waiter.identity, waiter.since, waiter.shared});
  }
  return status;
}

}  // namespace holdfast
