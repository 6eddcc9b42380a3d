#include "lock/queue/stored_record.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "lock/queue/ended_holds.h"
#include "lock/queue/format.h"

namespace holdfast {

Moment moment_of(const Snapshot& snapshot, WallTime local) {
  const StoreTime latest = snapshot.now + snapshot.resolution;
  return {snapshot.now, latest, std::clamp(as_store_time(local), snapshot.now, latest)};
}

void StoredRecord::decode(const Snapshot& read) {
  const Moment moment = moment_of(read, runtime().clock.wall());
  if (!read.bytes) {
    record_ = new_record(id().name, moment);
  } else if (read.version != snapshot().version) {
    Record record = decode_record(*read.bytes, location());
    if (record.name != id().name) {
      throw Error(Fault::unusable,
                  fmt::format("The record {} is that of the lock {}, not of {}.", location(),
                              quote(record.name), quote(id().name)),
                  "If it was copied or renamed to there, delete it.");
    }
    record_ = std::move(record);
  }
  moment_ = moment;
}

WriteOutcome StoredRecord::write(Record next, Change change, Deadline deadline) {
  if (const Holder* old = holder_awaiting_migration(record_, moment_);
      old != nullptr && change != Change::forced) {
    throw Error(Fault::busy,
                fmt::format("{} is held by {} with Holdfast 1, which could not renew it after this change.",
                            quote(id().name), describe(old->identity)),
                "Nothing was changed. Try again when that work has ended. If it is dead, `holdfast unlock "
                "NAME --force --now` frees the lock.");
  }
  next.format = current_record_format;
  next.write_id = last_write_id_ = runtime().random.uuid();
  if (next.first_write_id.empty()) next.first_write_id = next.write_id;
  next.verified = !needs_verifying();
  const std::size_t budget = store().capacity() / 4 * 3;
  std::string bytes = encode_record_within(next, budget);
  if (change == Change::adds_entry && bytes.size() > budget) {
    throw Error(Fault::usage,
                fmt::format("The record of {} would pass this store's limit of {} KB.", quote(id().name),
                            budget / 1000),
                "Try again when fewer hold or wait, or use a smaller pool or shorter entries in it.");
  }
  const WriteOutcome outcome = write_bytes(std::move(bytes), deadline);
  if (outcome == WriteOutcome::applied) record_ = std::move(next);
  return outcome;
}

void StoredRecord::update(const std::function<void(Record&)>& rule, Change change, Deadline deadline) {
  swap_until(deadline, [&] {
    throw_if_denied();
    Record next = record_;
    rule(next);
    const bool is_needless =
        next.holders == record_.holders && next.waiters == record_.waiters && next.ended == record_.ended;
    return is_needless || write(std::move(next), change, deadline) == WriteOutcome::applied;
  });
}

bool StoredRecord::needs_verifying() const {
  return !record_.verified && !conditions_verified_ && store().impossible_version().has_value();
}

bool StoredRecord::verify_conditions(Deadline deadline) {
  forget_version();
  if (!snapshot().bytes && write_unverified({}, deadline).outcome != WriteOutcome::applied) return false;
  for (const Version& false_condition : {Version(), store().impossible_version().value_or("")}) {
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
  blank.write_id = runtime().random.uuid();
  return store().write(id(), encode_record(blank), condition, deadline);
}

LockStatus status_of(const Record& record, const Moment& now) {
  LockStatus status{.name = record.name, .now = now.guess, .slots = record.slots};
  for (const auto& holder : record.holders) {
    status.holders.push_back({holder.id, holder.identity, holder.since, holder.shared, end_of(holder),
                              holder.fence, record.slots.label(holder.slot), holder.eviction,
                              holder.classic ? ProtocolName::both : ProtocolName::queue});
  }
  for (const auto& waiter : record.waiters) {
    status.waiters.push_back({waiter.id, waiter.identity, waiter.since, waiter.shared});
  }
  return status;
}

}  // namespace holdfast
