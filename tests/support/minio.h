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
  Minio() : Minio("http", {}) {}
  /// Serves HTTPS with the public.crt and private.key in that folder.
  explicit Minio(const std::filesystem::path& certificates) : Minio("https", {"--certs-dir", certificates}) {}
  /// One server for all the cases of this run, started on first use.
  static Minio& shared();

  std::string url() const { return scheme_ + "://" + port_.address(); }
  int port() const { return port_.number(); }
  TestBucket new_bucket() const { return TestBucket(url()); }
  /// To stop or restart it. The port and the data stay.
  ServerProcess& server() { return server_; }

private:
  Minio(std::string scheme, const Words& options);
  bool ready() const;

  std::string scheme_;
  ScratchDir data_;
  ReservedPort port_;
  ServerProcess server_;
};

}  // namespace holdfast::testing
