#pragma once

#include <optional>
#include <string>

#include "base/log.h"

namespace holdfast {

/// The authorities whose certificates are accepted. Either part may be empty.
struct TrustedRoots {
  std::string pem;
  /// Hashed folders, separated by colons.
  std::string folders;
};

/// `bundle`, or else SSL_CERT_FILE, SSL_CERT_DIR and the system's roots. NODE_EXTRA_CA_CERTS adds to either.
/// In an Action, Node's roots stand in where the system has none. Throws if there are none at all.
TrustedRoots find_trusted_roots(const std::optional<std::string>& bundle, Log& log);

/// For libraries that take one file: SSL_CERT_FILE, or else the system's bundle, or else Node's.
std::optional<std::string> trusted_bundle_path();

}  // namespace holdfast
