#pragma once

#include <functional>
#include <memory>
#include <string>

#include "lock/blob_store.h"
#include "lock/classic_protocol.h"
#include "lock/diagnostics.h"
#include "lock/record_store.h"

namespace holdfast {

/// A store's records and its classic lock, over connections that nothing else uses.
struct StoreConnection {
  std::unique_ptr<RecordStore> records;
  std::unique_ptr<ClassicProtocol> classic;
};

/// What a kind of store supplies for a `LockStore` to be made of. Only `label` and `records` are required.
struct StoreParts {
  /// The store's URL, without secrets.
  std::string label;
  /// The protocol that the URL chose, under which new holds are taken.
  ProtocolName protocol = ProtocolName::queue;
  std::unique_ptr<RecordStore> records;
  /// It is set whatever the protocol, since a key may be that of a hold with a classic half.
  std::unique_ptr<ClassicProtocol> classic;
  /// A store that has `classic` gives both again by this, for another task. It sends nothing.
  std::function<StoreConnection()> another_connection;
  /// The credentials are temporary, and Holdfast cannot refresh them.
  bool credentials_may_expire = false;
  /// False where the records are open to others than the lock's callers, and so must get no secrets.
  bool is_private = true;
  /// It has a connection of its own. Null where the store cannot keep files.
  std::unique_ptr<BlobStore> blobs;
  Diagnostics diagnostics;
};

}  // namespace holdfast
