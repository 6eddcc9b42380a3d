// A DynamoDB server. Mark its cases, or their suite, with `*needs("dynalite")`.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "support/ports.h"
#include "support/server_process.h"
#include "support/web.h"

namespace holdfast::testing {

/// A new, empty table with the partition key `id`.
class TestTable {
public:
  /// Without a name, it gets one that is not in use.
  explicit TestTable(std::string endpoint, const std::string& name = "");

  const std::string& name() const { return name_; }
  const std::string& endpoint() const { return endpoint_; }
  /// dynamodb://NAME?endpoint=..., to which "&option=value" can be added.
  std::string store_url() const { return store_url_via(endpoint_); }
  std::string store_url_via(const std::string& endpoint) const;

  /// `request` is given the table's name. Gives null for a failed condition, and throws for another error.
  nlohmann::json call(const std::string& operation, nlohmann::json request) const;

private:
  std::string endpoint_;
  std::string name_;
};

class Dynalite {
public:
  Dynalite();
  /// One server for all the cases of this run, started on first use.
  static Dynalite& shared();

  std::string url() const { return port_.url(); }
  int port() const { return port_.number(); }
  TestTable new_table() const { return TestTable(url()); }
  /// To stop or restart it. The port and the data stay.
  ServerProcess& server() { return server_; }

private:
  ScratchDir data_;
  ReservedPort port_;
  ServerProcess server_;
};

}  // namespace holdfast::testing
