#pragma once

#include <optional>
#include <string>

#include "lock/queue/rules.h"
#include "lock/stored_document.h"

namespace holdfast {

/// The store's time in a snapshot. Within the store's rounding, the guess follows this machine's clock.
Moment moment_of(const Snapshot& snapshot, WallTime local);

/// One lock's record as this client last saw it, and the means to change it from there.
class StoredRecord final : public StoredDocument {
public:
  enum class Change {
    ordinary,
    /// A record that has grown too large is refused, while those already in it still have room to renew.
    adds_entry,
    /// It is written even under a holder that cannot read the current format.
    forced,
  };

  StoredRecord(RecordStore& store, const std::string& name, const Runtime& runtime)
      : StoredDocument(store, {RecordKind::lock, name}, runtime) {}

  /// For a caller that would conclude from a missing record that the lock is free.
  void throw_if_denied() const {
    if (snapshot().denial) throw Error(*snapshot().denial);
  }

  /// Goes on from a later version that the store has announced, in place of a read, if there is one and it
  /// `leads_to_a_write`. Only that write shows that the announcement was true.
  bool follow_announcement(const std::function<bool(const Record&)>& leads_to_a_write);

  /// Replaces the record, if it is unchanged since it was last seen. Throws `busy` while it awaits migration.
  WriteOutcome write(Record next, Change change, Deadline deadline);

  /// Applies `rule` to the latest record and writes the result, until no rival comes first. It writes nothing
  /// if the rule changes nothing.
  void update(const std::function<void(Record&)>& rule, Change change, Deadline deadline);

  /// Makes sure that the store refuses writes whose condition fails, and throws if it does not. The record
  /// must be read again afterwards. False if a race left the question open. After that or an error, the next
  /// call goes on with the probe that did not get through.
  bool verify_conditions(Deadline deadline);

  /// Whether `verify_conditions` has to pass before anyone may be entered in the record.
  [[nodiscard]] bool needs_verifying() const;

  /// Whether the record, as last seen, is the one that this caller last tried to write.
  [[nodiscard]] bool is_own_write() const { return record_.write_id == last_write_id_; }

  /// It is a new, empty one if the store has none.
  [[nodiscard]] const Record& record() const { return record_; }

  /// The store's time at the last read.
  [[nodiscard]] const Moment& moment() const { return moment_; }

  /// The same with its guess brought up to now, for a change that is made without reading first.
  [[nodiscard]] Moment moment_without_reading() const;

private:
  void decode(const Snapshot& read) override;
  Record with_new_write_id() const;

  Record record_;
  Moment moment_;
  std::string last_write_id_;
  std::size_t probes_passed_ = 0;
};

}  // namespace holdfast
