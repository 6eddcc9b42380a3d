#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/runtime.h"
#include "lock/record_store.h"

namespace holdfast {

/// A record of either kind as this client last saw it, and the compare-and-swap that changes it from there.
class StoredDocument {
public:
  StoredDocument(RecordStore& store, RecordId id, const Runtime& runtime)
      : store_(&store), id_(std::move(id)), runtime_(runtime) {}
  virtual ~StoredDocument() = default;

  /// Goes on over another connection to the same store.
  void use(RecordStore& connection) { store_ = &connection; }

  void read(Deadline deadline);

  /// False before the first read, and after a write that is not known to have been applied.
  [[nodiscard]] bool known() const { return known_; }

  /// Whether a write that got no answer could still be applied, because the version is as it was.
  [[nodiscard]] bool write_may_yet_land() const { return unanswered_ == snapshot_.version; }

  /// A local time from before the last read left.
  [[nodiscard]] Instant asked_at() const { return asked_at_; }

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] std::string location() const { return store_->locate(id_); }
  [[nodiscard]] std::unique_ptr<Event> watch() const { return store_->watch(id_); }

  /// The error for a caller whose time ran out while others' writes kept coming first.
  [[nodiscard]] Error contention() const;

protected:
  /// Is given each read before it counts as seen, and throws if the bytes are damaged.
  virtual void decode(const Snapshot& read) = 0;

  /// Replaces the document, if it is unchanged since it was last seen. The caller keeps its decoded form.
  WriteOutcome write_bytes(std::string bytes, Deadline deadline);

  /// Calls `try_to_write` on the latest version, again and again, until it returns true. It is to return
  /// that if its write was applied, or if none is needed, as when an earlier copy of it has landed.
  void swap_until(Deadline deadline, const std::function<bool()>& try_to_write);

  void forget_version() { known_ = false; }
  [[nodiscard]] RecordStore& store() const { return *store_; }
  [[nodiscard]] const RecordId& id() const { return id_; }
  [[nodiscard]] const Runtime& runtime() const { return runtime_; }

private:
  RecordStore* store_;
  RecordId id_;
  Runtime runtime_;
  Snapshot snapshot_;
  Instant asked_at_;
  bool known_ = false;
  std::optional<Version> unanswered_;
};

}  // namespace holdfast
