#pragma once

#include <memory>
#include <string>

#include "base/secret.h"
#include "base/time.h"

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

  /// They are temporary, and this source cannot get new ones.
  [[nodiscard]] virtual bool may_expire() const = 0;
};

/// The source that this process is set up to use. It sends nothing.
std::unique_ptr<CredentialSource> find_credential_source();

}  // namespace holdfast
