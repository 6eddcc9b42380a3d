#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/runtime.h"
#include "base/secret.h"

namespace holdfast {

struct Credentials {
  std::string key_id;
  Secret secret_key;
  /// Empty for long-lived keys.
  Secret session_token;
};

class CredentialSource {
public:
  virtual ~CredentialSource() = default;

  /// Asked before each request, so a source that fetches them keeps them until they are due. Throws `denied`
  /// if there are none.
  virtual Credentials current(Deadline deadline) = 0;

  /// Notes that a service took the current ones for expired. False if there are no others to be had.
  virtual bool discard() = 0;

  /// They are temporary, and this source cannot get new ones.
  [[nodiscard]] virtual bool may_expire() const = 0;

  /// Follows "from" in a message: `the profile "ci"`.
  [[nodiscard]] virtual std::string origin() const = 0;
};

std::shared_ptr<CredentialSource> fixed_credentials(std::string origin, Credentials credentials);

struct IssuedCredentials {
  Credentials credentials;
  /// Nothing if the issuer did not say.
  std::optional<Duration> lifetime;
};

struct CredentialIssuer {
  std::string origin;
  /// One attempt.
  std::function<IssuedCredentials(Deadline)> issue;
  /// It rests on credentials that may expire, and then it can issue no more.
  bool may_expire = false;
};

/// Asks `issuer` at first use, and again well before the credentials expire. While that fails, the old ones
/// serve for as long as they are valid.
std::shared_ptr<CredentialSource> refreshed_credentials(CredentialIssuer issuer, const Runtime& runtime);

/// From the fields that every issuer gives: AccessKeyId, SecretAccessKey, SessionToken or Token, and
/// Expiration. `now` is by the issuer's clock if that is known, since this machine's may be wrong.
IssuedCredentials read_issued_credentials(std::map<std::string, std::string> fields, WallTime now,
                                          std::string_view issuer);

}  // namespace holdfast
