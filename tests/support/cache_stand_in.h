// The Actions cache on loopback:
//   CacheStandIn cache;
//   cache.service()->finalize_404s = 1;
//   run_process(command, {.env = cache.variables()});
#pragma once

#include "support/cache_service.h"
#include "support/process.h"
#include "support/stand_in.h"

namespace holdfast::testing {

class CacheStandIn {
public:
  /// No request is handled while one of these lives.
  struct Access {
    std::unique_lock<std::mutex> guard;
    CacheService* service;
    CacheService* operator->() const { return service; }
  };

  Access service() { return {std::unique_lock(mutex_), &service_}; }
  const StandIn& server() const { return server_; }

  /// Makes the service's clock jump.
  void let_pass(std::chrono::seconds time) {
    const Access access = service();
    skipped_ += time;
  }

  /// What the runner gives an Action on `ref`.
  EnvChanges variables(const std::string& ref = main_ref) const {
    return {{"ACTIONS_RESULTS_URL", server_.url() + "/"},
            {"ACTIONS_RUNTIME_TOKEN", cache_token(ref)},
            {"ACTIONS_CACHE_SERVICE_V2", "True"},
            {"GITHUB_API_URL", server_.url()},
            {"GITHUB_REF", ref}};
  }

private:
  std::mutex mutex_;
  CacheService service_;
  std::chrono::seconds skipped_{};
  StandIn server_{[this](const WebRequest& request) {
    const Access access = service();
    const auto now = std::chrono::steady_clock::now().time_since_epoch() + skipped_;
    return access->handle(request, std::chrono::floor<CacheService::Time>(now));
  }};
};

}  // namespace holdfast::testing
