#include "net/trust.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "os/captured_run.h"
#include "os/file.h"
#include "os/small_file.h"
#include "os/system.h"
#include "os/system_roots.h"

namespace holdfast {
namespace {

std::string read_certificates(const std::string& path) {
  const std::string fix =
      "AWS_CA_BUNDLE, SSL_CERT_FILE and NODE_EXTRA_CA_CERTS must each name a file of PEM certificates.";
  const auto pem = read_small_file(path, Fault::usage, fix);
  const auto start = pem.find("-----BEGIN ");
  if (start == std::string::npos) throw Error(Fault::usage, quote(path) + " holds no PEM certificate.", fix);
  // Anything before the first certificate is dropped. Files are joined into one bundle, and a byte order mark
  // in the middle of that would hide the certificate after it.
  return pem.substr(start) + "\n";
}

/// OpenSSL looks up a root in a folder by the hash of its subject, in a file such as 5ad8a5d6.0.
std::size_t count_hashed_roots(const std::string& folder) {
  std::size_t count = 0;
  std::error_code failure;
  for (std::filesystem::directory_iterator file(folder, failure), end; file != end; file.increment(failure)) {
    if (file->path().extension() == ".0") ++count;
  }
  return count;
}

/// A job container may have no root certificates, and Windows has only those that it has needed so far. The
/// Node that runs the launcher has them built in, so this has it write them to a file.
std::optional<std::string> node_bundle_path() {
  const auto node = environment("HOLDFAST_NODE");
  const auto job_folder = environment("RUNNER_TEMP");
  if (!node || !job_folder) return std::nullopt;
  const std::string bundle = *job_folder + "/holdfast-roots.pem";
  // The file is renamed into place, so that a step running at the same time never reads half of it.
  const char* save_roots = R"js(
    const fs = require('fs'), bundle = process.argv[1], draft = `${bundle}.${process.pid}`;
    fs.writeFileSync(draft, require('tls').rootCertificates.join('\n'), {mode: 0o644});
    fs.renameSync(draft, bundle);)js";
  if (!is_readable_file(bundle)) run_captured({*node, "-e", save_roots, bundle}, real_clock().now() + 20s);
  return is_readable_file(bundle) ? std::optional(bundle) : std::nullopt;
}

TrustedRoots default_roots() {
  // A folder with fewer roots than this has only a site's own authorities. The public ones are then in a
  // bundle.
  constexpr std::size_t whole_set = 20;
  const auto folder = system_roots_folder();
  const std::size_t hashed = folder ? count_hashed_roots(*folder) : 0;
  const auto chosen_folders = environment("SSL_CERT_DIR");
  auto bundle = environment("SSL_CERT_FILE");
  // The folder is preferred, since parsing a bundle takes longer than all the rest of taking a lock.
  if (!bundle && hashed < whole_set)
    bundle = system_roots_bundle(
        [&] { return hashed == 0 && !chosen_folders ? node_bundle_path() : std::nullopt; });
  return {.pem = bundle ? read_certificates(*bundle) : "",
          .folders = chosen_folders.value_or(hashed > 0 ? *folder : "")};
}

}  // namespace

TrustedRoots find_trusted_roots(const std::optional<std::string>& bundle, Log& log) {
  TrustedRoots roots = bundle ? TrustedRoots{.pem = read_certificates(*bundle)} : default_roots();
  try {
    if (const auto extra = environment("NODE_EXTRA_CA_CERTS")) roots.pem += read_certificates(*extra);
  } catch (const Error& error) {
    // This is only a warning, as it is for Node, because a runner passes the variable into containers that
    // lack the file.
    log.warning(fmt::format("NODE_EXTRA_CA_CERTS is ignored. {}", error.cause()));
  }
  if (roots.pem.empty() && roots.folders.empty()) {
    throw Error(Fault::unusable, "This system has no root certificates, so no HTTPS server can be verified.",
                "Install ca-certificates, or name a file of PEM certificates in SSL_CERT_FILE.");
  }
  return roots;
}

std::optional<std::string> trusted_bundle_path() {
  if (auto file = environment("SSL_CERT_FILE")) return file;
  return system_roots_bundle(node_bundle_path);
}

}  // namespace holdfast
