#include "net/trust.h"

#include <fmt/core.h>
#include <glob.h>
#include <unistd.h>

#include "base/text.h"
#include "os/small_file.h"
#include "os/system.h"

namespace holdfast {
namespace {

std::string read_certificates(const std::string& path) {
  const std::string fix =
      "AWS_CA_BUNDLE, SSL_CERT_FILE and NODE_EXTRA_CA_CERTS must each name a file of PEM certificates.";
  const auto pem = read_small_file(path, Fault::usage, fix);
  const auto start = pem.find("-----BEGIN ");
  if (start == std::string::npos) throw Error(Fault::usage, quote(path) + " holds no PEM certificate.", fix);
  // From there, because a byte order mark in the middle of a bundle hides the certificate after it.
  return pem.substr(start) + "\n";
}

std::optional<std::string> system_bundle_path() {
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(bundle, R_OK) == 0) return bundle;
  }
  return std::nullopt;
}

// A static build runs on any distribution, so it cannot be told at build time where the roots are.
TrustedRoots system_roots() {
  glob_t hashed{};
  const bool has_hashed_folder = glob("/etc/ssl/certs/*.0", GLOB_NOSORT, nullptr, &hashed) == 0;
  globfree(&hashed);
  // Preferred, since parsing a whole bundle takes longer than all the rest of taking a lock.
  if (has_hashed_folder) return {.folders = "/etc/ssl/certs"};
  if (const auto bundle = system_bundle_path()) return {.pem = read_certificates(*bundle)};
  return {};
}

TrustedRoots default_roots() {
  TrustedRoots roots = system_roots();
  if (const auto file = environment("SSL_CERT_FILE")) roots.pem = read_certificates(*file);
  if (const auto folders = environment("SSL_CERT_DIR")) roots.folders = *folders;
  return roots;
}

}  // namespace

TrustedRoots find_trusted_roots(const std::optional<std::string>& bundle, Log& log) {
  TrustedRoots roots = bundle ? TrustedRoots{.pem = read_certificates(*bundle)} : default_roots();
  try {
    if (const auto extra = environment("NODE_EXTRA_CA_CERTS")) roots.pem += read_certificates(*extra);
  } catch (const Error& error) {
    // As Node does: a runner passes this variable into containers that lack the file.
    log.warning(fmt::format("NODE_EXTRA_CA_CERTS is ignored. {}", error.cause()));
  }
  return roots;
}

std::optional<std::string> trusted_bundle_path() {
  const auto file = environment("SSL_CERT_FILE");
  return file ? file : system_bundle_path();
}

}  // namespace holdfast
