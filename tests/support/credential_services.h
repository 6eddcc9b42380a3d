#pragma once

#include <atomic>

#include "support/gated_bucket.h"

namespace holdfast::testing {

inline constexpr const char* locks_role = "arn:aws:iam::123456789012:role/locks";

/// A fixture: one stand-in for STS, GitHub's OIDC endpoint, a container's endpoint and EC2's metadata
/// service, and a bucket that refuses the credentials that they issued once those expire. The Nth that a
/// service issues have the key id SERVICE-N and the session token secret-token-N.
class CredentialServices {
public:
  CredentialServices();

  /// `env`, and else no keys and the stand-in as STS.
  EnvChanges without_keys(EnvChanges env) const;
  LockClient client(const EnvChanges& env) const { return store.client(without_keys(env)); }
  /// Writes the config file that clients read.
  void configure(const std::string& text) const { folder.write("config", text); }

  EnvChanges github_job() const;
  EnvChanges container() const;
  EnvChanges instance() const;

  /// The key id in the bucket's last request.
  std::string last_signer() const;
  /// The requests whose path starts so. STS's is "/sts".
  std::vector<WebRequest> requests_to(const std::string& path) const;
  int issued() const;
  void expire_all();
  /// The next `times` requests whose path starts so get `reply`.
  void fail(const std::string& path, const WebReply& reply, int times = FaultProxy::always);

  std::atomic<std::chrono::seconds> lifetime{3600s};
  ScratchDir folder;

private:
  WebReply serve(const WebRequest& request);
  /// `form` is given the key id, secret, token and expiry.
  WebReply issue(const std::string& service, std::string_view form);
  bool has_expired(const std::string& token) const;

  mutable std::mutex mutex_;
  std::map<std::string, std::chrono::steady_clock::time_point> ends_;
  StandIn services_{[this](const WebRequest& request) { return serve(request); }};
  FaultProxy front_{services_.url()};

public:
  GatedBucket store;
};

std::string signer_of(const WebRequest& request);

/// One field of a form that was posted.
std::string form_field(const WebRequest& request, const std::string& name);

}  // namespace holdfast::testing
