#pragma once

#include <memory>
#include <string>

#include "lock/blob_store.h"
#include "lock/classic_store.h"
#include "lock/diagnostics.h"
#include "lock/record_store.h"

namespace holdfast {

enum class Protocol { queue, classic, both };

/// An opened store. Opening sends nothing. Only one thread uses it at a time.
struct Backend {
  /// Its URL, without secrets.
  std::string label;
  Protocol protocol = Protocol::queue;
  /// Both are set whatever the protocol, where the store has them: a key may be of a hold with two halves.
  std::unique_ptr<RecordStore> records;
  std::unique_ptr<ClassicStore> classic;
  /// The credentials are temporary and Holdfast cannot refresh them.
  bool credentials_may_expire = false;
  /// Null where the store cannot keep files.
  std::unique_ptr<BlobStore> blobs;
  Diagnostics diagnostics;
};

}  // namespace holdfast
