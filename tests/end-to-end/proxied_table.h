#pragma once

#include "support/dynalite.h"
#include "support/fault_proxy.h"
#include "support/lock_client.h"

namespace holdfast::testing {

/// A fixture: an empty table on dynalite, with clients that reach it directly and through a proxy.
struct ProxiedTable {
  LockClient direct(const std::string& protocol) const {
    return LockClient(table.store_url() + "&protocol=" + protocol);
  }
  LockClient proxied(const std::string& protocol) const {
    return LockClient(table.store_url_via(proxy.url()) + "&protocol=" + protocol);
  }

  static bool is_put_item(const WebRequest& request) {
    return request.header("x-amz-target").ends_with(".PutItem");
  }

  TestTable table = Dynalite::shared().new_table();
  FaultProxy proxy{table.endpoint()};
};

}  // namespace holdfast::testing
