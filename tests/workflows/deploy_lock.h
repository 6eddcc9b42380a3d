// The lock that the cases of this folder compete for, as it looks from outside the job under test.
#pragma once

#include <string>

#include "lock/status.h"
#include "support/lock_client.h"
#include "support/minio.h"
#include "support/text.h"
#include "workflows/runner.h"

namespace holdfast::testing {

class DeployLock : public LockClient {
public:
  explicit DeployLock(const std::string& store_url) : LockClient(store_url), store(store_url) {}

  /// A step's inputs for this lock.
  Values with(const Values& more = {}) const { return merged({{"store", store}, {"name", "deploy"}}, more); }

  /// Whether someone else could take it right now.
  auto is_free(const std::string& name = "deploy") const { return finds_free(name); }
  auto is_busy(const std::string& name = "deploy") const { return finds_busy(name); }

  /// Has someone else take it, once it is free. Gives the key.
  std::string take(const std::string& context = "the rival") const;
  void release(const std::string& key) const;

  /// Whether the record has a holder or a waiter whose context is that of the stand-in's jobs.
  bool lists_the_job() const;
  /// The whole record, which changes with every renewal.
  std::string record() const;

  /// Marks the holder as `unlock --force` does. Gives the end of its lease.
  StoreTime evict(const Eviction& eviction) const;

  const std::string store;
};

/// A fixture with the lock in a local folder.
struct LocalLock {
  ScratchDir folder;
  DeployLock deploy{"file://" + folder.path().string()};
  Job job;
};

/// A fixture with the lock on MinIO.
struct S3Lock {
  TestBucket bucket = Minio::shared().new_bucket();
  DeployLock deploy{bucket.store_url()};
  Job job;
};

/// Returns once the record has changed `times` times. With a lease, a third of it lies between two changes.
bool is_renewed(const DeployLock& lock, int times);

}  // namespace holdfast::testing
