// A real S3 server that ignores conditional writes.
#pragma once

#include "support/lock_client.h"
#include "support/ports.h"
#include "support/server_process.h"

namespace holdfast::testing {

class Garage {
public:
  /// One server for all the cases of this run, started on first use.
  static Garage& shared();

  /// A client of a new, empty bucket.
  LockClient new_client(const std::string& protocol);

private:
  Garage();

  Words command(const Words& arguments) const;
  /// Gives its output. Throws if it fails.
  std::string administer(const Words& arguments) const;
  Words configure_server() const;

  ScratchDir folder_;
  ReservedPort s3_port_;
  ReservedPort rpc_port_;
  ServerProcess server_;
  int buckets_ = 0;
};

}  // namespace holdfast::testing
