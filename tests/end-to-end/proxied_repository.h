#pragma once

#include "support/fault_proxy.h"
#include "support/git_server.h"
#include "support/lock_client.h"

namespace holdfast::testing {

/// A fixture with a repository on git's own server, reached both directly and through a proxy.
struct ProxiedRepository {
  TestRepository repository = GitServer::shared().new_repository();
  FaultProxy proxy{repository.origin};
  LockClient direct{repository.store_url()};
  LockClient client{repository.store_url_via(proxy.url())};
};

}  // namespace holdfast::testing
