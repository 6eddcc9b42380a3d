// A real S3 server. Mark its cases, or their suite, with `*needs("minio")`.
//   const auto bucket = Minio::shared().new_bucket();
//   run_holdfast({"run", "--store", bucket.store_url(), "deploy", "--", "true"});
#pragma once

#include "support/ports.h"
#include "support/server_process.h"
#include "support/test_bucket.h"

namespace holdfast::testing {

class Minio {
public:
  Minio();
  /// One server for all the cases of this run, started on first use.
  static Minio& shared();

  std::string url() const { return port_.url(); }
  TestBucket new_bucket() const { return TestBucket(url()); }
  /// To stop or restart it. The port and the data stay.
  ServerProcess& server() { return server_; }

private:
  bool ready() const;

  ScratchDir data_;
  ReservedPort port_;
  ServerProcess server_;
};

}  // namespace holdfast::testing
