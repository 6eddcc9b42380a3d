#pragma once

#include <nlohmann/json_fwd.hpp>

#include "support/documented_role.h"
#include "support/fault_proxy.h"
#include "support/lock_client.h"
#include "support/minio.h"

namespace holdfast::testing {

/// A fixture: an empty bucket on MinIO, with one client that reaches it directly and one through a proxy.
struct ProxiedBucket {
  /// The stored record of a name that needs no escaping. Throws if there is none.
  nlohmann::json record(const std::string& name) const;
  /// Neither a holder nor a waiter is on record, not even an expired one.
  boost::test_tools::assertion_result nobody_on_record(const std::string& name) const;

  TestBucket bucket = Minio::shared().new_bucket();
  /// Before the proxy, whose threads may use it.
  LockClient direct{bucket.store_url()};
  FaultProxy proxy{bucket.endpoint()};
  LockClient proxied{bucket.store_url_via(proxy.url())};
};

/// The same, where Holdfast may do only what the documented policy allows.
struct BucketUnderPolicy : ProxiedBucket {
  /// The proxy's threads may read the environment, so they end before the role changes it back.
  ~BucketUnderPolicy() { proxy.go_unreachable(); }

  DocumentedRole role{bucket};
};

}  // namespace holdfast::testing
