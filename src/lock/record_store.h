#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "lock/store_pace.h"

namespace holdfast {

class Listing;

/// Each kind has names of its own: a lock and a run-once result may share one.
enum class RecordKind { lock, result };

struct RecordId {
  RecordKind kind;
  std::string name;
};

/// Only the store knows what a version means. An empty one stands for a record that does not exist.
using Version = std::string;

struct Snapshot {
  std::optional<std::string> bytes;
  Version version;
  /// At some moment during the read, the store's clock was at least `now` and at most `now + resolution`.
  StoreTime now;
  Duration resolution{};
  /// The read was denied, which is also how S3 reports a missing record to a role that may not list. Creating
  /// the record is safe either way, but nothing else may be concluded from its absence.
  std::optional<Error> denial;
  /// `for_each` sets this to what `locate` would give, since a damaged record cannot say its name.
  std::string location;
  /// `for_each` sets this to the record's name, unless that was too long for the store to keep whole.
  std::optional<std::string> name;
};

enum class WriteOutcome {
  applied,
  /// The condition failed, perhaps only because an earlier copy of this very request was applied.
  conflict,
  /// The store did not say, as with S3's 409.
  unknown,
};

struct WriteResult {
  WriteOutcome outcome;
  /// The record's new version, if the write was applied.
  Version version;
};

/// Documents that change only by compare-and-swap. Each call is one attempt, which never sleeps and ends by
/// its deadline. A write that throws a transient error may have been applied, or may yet be.
class RecordStore {
public:
  virtual ~RecordStore() = default;

  /// Sees every write that was acknowledged before it, or where reads may lag, at least those that this
  /// process has made or seen. `known` is an earlier snapshot or an empty one, whose bytes a store may return
  /// instead of fetching them again if the version is the same.
  virtual Snapshot read(const RecordId& id, const Snapshot& known, Deadline deadline) = 0;

  [[nodiscard]] virtual bool reads_may_lag() const { return false; }

  /// A store whose reads may lag throws a transient error here, unless it can show that `seen` is the latest.
  /// It may do that by writing the same bytes again, so it gives the version that they now have.
  virtual Version confirm(const RecordId& /*id*/, const Snapshot& seen, Deadline /*deadline*/) {
    return seen.version;
  }

  /// Applies atomically, and only if the record still has the version `seen`. `bytes` is JSON never written
  /// before.
  [[nodiscard]] virtual WriteResult write(const RecordId& id, std::string_view bytes, const Version& seen,
                                          Deadline deadline) = 0;

  /// Deletes the record if it has the version `seen`, and is false if it has not.
  [[nodiscard]] virtual bool remove(const RecordId& id, const Version& seen, Deadline deadline) = 0;

  /// If not, `remove` may delete a later version than `seen`, so its caller has to keep writers away.
  [[nodiscard]] virtual bool removes_atomically() const { return false; }

  /// Visits every record of one kind once, in any order. Unlike the other calls it retries, by making each
  /// request through `listing`. `visit` may be called on other tasks, but on one at a time.
  virtual void for_each(RecordKind kind, Listing& listing,
                        const std::function<void(const Snapshot&)>& visit) = 0;

  /// The same records over a connection of its own, for another task. It sends nothing.
  [[nodiscard]] virtual std::unique_ptr<RecordStore> another_connection() const = 0;

  /// Where a person would find the record, for messages: a URL, a path, or a table and row.
  [[nodiscard]] virtual std::string locate(const RecordId& id) const = 0;

  /// The most bytes that a record may have.
  [[nodiscard]] virtual std::size_t capacity() const { return limits::record_bytes; }

  /// A sentence that says why this server's own settings would refuse `bytes`, although they are within the
  /// capacity. It may take a request.
  virtual std::optional<std::string> objection_to(std::string_view /*bytes*/, Deadline /*deadline*/) {
    return std::nullopt;
  }

  [[nodiscard]] virtual StorePace pace() const { return {}; }

  /// For stores whose look-alikes may accept a write and ignore its condition: a well-formed version that no
  /// record has. Nobody holds a record there until a write on this version has been refused.
  [[nodiscard]] virtual std::optional<Version> impossible_version() const { return std::nullopt; }

  /// What to tell the user of a server that has applied such a write, or a second create.
  [[nodiscard]] virtual std::string way_around_ignored_conditions(bool /*on_creation*/) const {
    return "Use another store.";
  }

  /// An event that is set when the record may have changed since this store last began to read it, or null
  /// where the store cannot tell. It must not outlive the store.
  virtual std::unique_ptr<Event> watch(const RecordId& /*id*/) { return nullptr; }

  /// For a record that is watched: `known`, with the bytes and the version of a later write that the store
  /// has announced. It sends nothing. An announcement may be out of date, or even false, so nothing may be
  /// concluded from it until a write on its version has been applied.
  virtual std::optional<Snapshot> announced(const RecordId& /*id*/, const Snapshot& /*known*/) {
    return std::nullopt;
  }

  /// The caller has nothing to do for a while, so a store may close a connection that others could use. It
  /// may take one short request, and never throws.
  virtual void rest() {}
};

}  // namespace holdfast
