#pragma once

#include "support/fault_proxy.h"
#include "support/lock_client.h"
#include "support/minio.h"
#include "support/old_action.h"
#include "support/text.h"

namespace holdfast::testing {

/// A fixture for S3's classic lock: an empty bucket on MinIO, and each kind of client.
struct KeyListBucket {
  Words keys() const { return bucket.list("deploy."); }

  static bool is_key_put(const WebRequest& request) {
    return request.method == "PUT" && contains(request.path(), "/deploy.");
  }

  TestBucket bucket = Minio::shared().new_bucket();
  FaultProxy proxy{bucket.endpoint()};
  OldAction old{bucket};
  LockClient classic{bucket.store_url() + "&protocol=classic"};
  LockClient both{bucket.store_url() + "&protocol=both"};
  LockClient proxied{bucket.store_url_via(proxy.url()) + "&protocol=classic"};
};

}  // namespace holdfast::testing
