// Who holds and who waits. A denied or failed read is an error, never an empty lock.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "lock/lock_store.h"
#include "lock/queue/stored_record.h"

namespace holdfast {

/// A caller that has the record but still waits for the classic lock is among the waiters.
LockStatus inspect(const LockStore& store, const std::string& name);

/// Reads `record`, and gives the status of the classic lock, with `never_used` set. It looks again if the
/// lock changed hands between the two.
LockStatus read_both_halves(StoredRecord& record, const LockStore& store, const std::string& name);

struct Survey {
  /// By name.
  std::vector<LockStatus> in_use;
  /// One for each record that cannot be read.
  std::vector<Error> unreadable;
  /// The store cannot list locks that have no record.
  bool lacks_classic_locks = false;
};

Survey inspect_all(const LockStore& store);

/// Reads `record` with patience. Under `protocol=classic` it may stay unread: no right to records is needed.
void read_if_permitted(StoredRecord& record, const LockStore& store);

/// The holders of the store's classic lock, where its protocol has one. `ids` are the record's holders.
LockStatus inspect_classic(const LockStore& store, const std::string& name,
                           const std::vector<std::string>& ids = {});

}  // namespace holdfast
