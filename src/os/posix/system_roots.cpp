#include "os/system_roots.h"

#include "os/file.h"

namespace holdfast {

std::optional<std::string> system_roots_folder() { return "/etc/ssl/certs"; }

// A static build runs on any distribution, so it cannot be told at build time where the roots are.
std::optional<std::string> system_roots_bundle(
    const std::function<std::optional<std::string>()>& spare_bundle) {
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_readable_file(bundle)) return bundle;
  }
  return spare_bundle();
}

}  // namespace holdfast
