#include "lock/queue/stored_record.h"

#include <fmt/core.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "lock/queue/crowds.h"
#include "lock/queue/format.h"

namespace holdfast {
namespace {

/// For this long, the store's time is taken to move on as this machine's does.
constexpr Duration longest_time_without_reading = 10s;

/// One is a second create, and one a write on a version that no record has.
constexpr std::size_t probes_of_conditions = 2;

/// No clock is coarser. A longer resolution covers clocks that disagree, and all guess by the slowest of
/// them.
constexpr Duration coarsest_clock = 1s;

}  // namespace

Moment moment_of(const Snapshot& snapshot, WallTime local) {
  const StoreTime latest_guess = snapshot.now + std::min(snapshot.resolution, coarsest_clock);
  return {snapshot.now, snapshot.now + snapshot.resolution,
          std::clamp(as_store_time(local), snapshot.now, latest_guess)};
}

Moment StoredRecord::moment_without_reading() const {
  const Duration elapsed = runtime().clock.now() - answered_at();
  return {moment_.earliest, moment_.latest + elapsed, moment_.guess + elapsed};
}

bool StoredRecord::follow_announcement(const std::function<bool(const Record&)>& leads_to_a_write) {
  if (!known() || runtime().clock.now() - answered_at() > longest_time_without_reading) return false;
  auto announced = store().announced(id(), snapshot());
  if (!announced || !announced->bytes) return false;
  try {
    Record record = decode_record(*announced->bytes, location());
    if (record.name != id().name || !leads_to_a_write(record)) return false;
    record_ = std::move(record);
  } catch (const Error&) {
    return false;
  }
  const Instant last_answer = answered_at();
  note_announced(std::move(*announced));
  moment_.latest += answered_at() - last_answer;
  moment_.guess += answered_at() - last_answer;
  return true;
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
                "NAME --force --now` frees the lock of all its holders.");
  }
  next.format = current_record_format;
  next.write_id = last_write_id_ = runtime().random.uuid();
  if (next.first_write_id.empty()) next.first_write_id = next.write_id;
  next.verified = !needs_verifying();
  count_write(next, moment_.earliest + (runtime().clock.now() - answered_at()));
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
    return next == record_ || write(std::move(next), change, deadline) == WriteOutcome::applied;
  });
}

bool StoredRecord::needs_verifying() const {
  return !record_.verified && probes_passed_ < probes_of_conditions &&
         store().impossible_version().has_value();
}

bool StoredRecord::verify_conditions(Deadline deadline) {
  if (!snapshot().bytes) {
    Record blank = with_new_write_id();
    if (write_bytes(encode_record(blank), deadline) != WriteOutcome::applied) return false;
    record_ = std::move(blank);
  }
  for (; probes_passed_ < probes_of_conditions; ++probes_passed_) {
    const Version false_condition = probes_passed_ == 0 ? "" : store().impossible_version().value_or("");
    const WriteOutcome outcome =
        write_on_false_condition(encode_record(with_new_write_id()), false_condition, deadline);
    if (outcome == WriteOutcome::unknown) return false;
    if (outcome == WriteOutcome::applied) {
      throw Error(
          Fault::unusable,
          fmt::format("The store ignores conditional writes: it overwrote {} although it was told to {}.",
                      location(), false_condition.empty() ? "only create it" : "expect another version"),
          "Two holders could get the lock there. " +
              store().way_around_ignored_conditions(false_condition.empty()));
    }
  }
  return true;
}

Record StoredRecord::with_new_write_id() const {
  Record same = record_;
  same.write_id = runtime().random.uuid();
  return same;
}

}  // namespace holdfast
