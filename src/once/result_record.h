#pragma once

#include <optional>
#include <string>

#include "base/runtime.h"
#include "lock/record_store.h"
#include "once/result.h"

namespace holdfast {

/// The latest attempt at a key, as one record of a store. A call retries for its `patience`.
class ResultRecord {
public:
  ResultRecord(RecordStore& store, const std::string& key, const Runtime& runtime)
      : store_(store), id_{RecordKind::result, key}, runtime_(runtime) {}

  void read(Duration timeout);
  void read_once(Deadline deadline);

  /// Compare-and-swap on the record as it was last read or written. If that fails, it has been read again.
  [[nodiscard]] bool replace(const Result& result, Duration timeout);
  [[nodiscard]] bool replace_once(const Result& result, Deadline deadline);

  [[nodiscard]] const std::optional<Result>& result() const { return result_; }
  [[nodiscard]] const Version& version() const { return snapshot_.version; }
  [[nodiscard]] std::string location() const { return store_.locate(id_); }

  /// The store's time at the last read.
  [[nodiscard]] StoreTime now() const { return snapshot_.now; }

private:
  RecordStore& store_;
  RecordId id_;
  Runtime runtime_;
  Snapshot snapshot_;
  std::optional<Result> result_;
};

}  // namespace holdfast
