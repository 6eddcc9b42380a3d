#pragma once

#include <mutex>

#include "support/fault_proxy.h"
#include "support/lock_client.h"
#include "support/minio.h"

namespace holdfast::testing {

/// A bucket on MinIO behind a gate, which plays the parts of AWS that MinIO does not. What passes the gate
/// goes on unsigned, so the gate may change it, and the bucket's policy decides what is permitted.
class GatedBucket {
public:
  /// Gives the reply, or nothing to let the request pass.
  using Gate = std::function<std::optional<WebReply>(WebRequest&)>;

  GatedBucket();

  /// In place of every S3 action.
  void permit_only(const Words& actions) const;
  void guard_with(const Gate& gate);
  WebReply pass(WebRequest request) const;

  LockClient client(const EnvChanges& env = {}, const std::string& options = "") const;

  TestBucket bucket = Minio::shared().new_bucket();

private:
  Gate gate();

  std::mutex mutex_;
  Gate gate_;

public:
  /// Last, so that its threads end first.
  FaultProxy proxy{bucket.endpoint()};
};

WebReply s3_refusal(int status, const std::string& code, const std::string& more_elements = "");

}  // namespace holdfast::testing
