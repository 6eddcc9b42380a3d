#pragma once

#include <optional>
#include <string>

#include "base/runtime.h"
#include "lock/queue/rules.h"
#include "lock/record_store.h"

namespace holdfast {

/// The store's time in a snapshot. Within the store's rounding, the guess follows this machine's clock.
Moment moment_of(const Snapshot& snapshot, WallTime local);

/// One lock's record as this client last saw it, and the means to change it from there.
class StoredRecord {
public:
  StoredRecord(RecordStore& store, const std::string& name, const Runtime& runtime);

  void read(Deadline deadline);

  /// For a caller that would conclude from a missing record that the lock is free.
  void throw_if_denied() const {
    if (snapshot_.denial) throw Error(*snapshot_.denial);
  }

  /// Replaces the record, if it is unchanged since it was last seen. With `adds_entry`, a record that has
  /// grown too large is refused while those already in it still have room to renew.
  WriteOutcome write(Record next, bool adds_entry, Deadline deadline);

  /// Makes sure that the store refuses writes whose condition fails, and throws if it does not. The record
  /// must be read again afterwards. False if a race left the question open.
  bool verify_conditions(Deadline deadline);

  /// Whether `verify_conditions` has to pass before anyone may be entered in the record.
  [[nodiscard]] bool needs_verifying() const;

  /// False before the first read, and after a write that is not known to have been applied.
  [[nodiscard]] bool known() const { return known_; }

  /// Whether a write that got no answer could still be applied, because the version is as it was.
  [[nodiscard]] bool write_may_yet_land() const { return unanswered_ == snapshot_.version; }

  /// Whether the record, as last seen, is what this client last tried to write.
  [[nodiscard]] bool is_own_write() const { return record_.write_id == last_write_id_; }

  /// A new, empty one if the store has none.
  [[nodiscard]] const Record& record() const { return record_; }

  /// The store's time at the last read, and a local time from before that read left.
  [[nodiscard]] const Moment& moment() const { return moment_; }
  [[nodiscard]] Instant asked_at() const { return asked_at_; }

  [[nodiscard]] std::string location() const { return store_.locate(id_); }
  [[nodiscard]] std::unique_ptr<Event> watch() const { return store_.watch(id_); }

private:
  WriteResult write_unverified(const Version& condition, Deadline deadline);

  RecordStore& store_;
  RecordId id_;
  Runtime runtime_;
  Snapshot snapshot_;
  Record record_;
  Moment moment_;
  Instant asked_at_;
  std::optional<std::string> last_write_id_;
  bool known_ = false;
  bool conditions_verified_ = false;
  std::optional<Version> unanswered_;
};

/// The holders and waiters of a settled record, as others see them.
LockStatus status_of(const Record& record, const Moment& now);

}  // namespace holdfast
