#include "os/system_roots.h"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "os/small_file.h"
#include "os/temporary_file.h"
#include "os/windows/win32.h"

// It needs the types of <windows.h>.
#include <wincrypt.h>

namespace holdfast {
namespace {

using CertificateStore = std::unique_ptr<void, void (*)(HCERTSTORE)>;

/// It has the machine's certificates and those of group policy too.
CertificateStore open_certificate_store(const wchar_t* name) {
  return {CertOpenSystemStoreW(0, name), [](HCERTSTORE store) { CertCloseStore(store, 0); }};
}

/// The store also has authorities that are trusted only for other purposes, such as signing programs.
bool may_vouch_for_servers(PCCERT_CONTEXT certificate) {
  DWORD size = 0;
  CertGetEnhancedKeyUsage(certificate, 0, nullptr, &size);
  std::vector<CERT_ENHKEY_USAGE> room(size / sizeof(CERT_ENHKEY_USAGE) + 1);
  if (CertGetEnhancedKeyUsage(certificate, 0, room.data(), &size) == 0) return false;
  const std::span purposes(room.front().rgpszUsageIdentifier, room.front().cUsageIdentifier);
  // An empty list stands for every purpose with this error, and otherwise for none.
  if (purposes.empty()) return GetLastError() == static_cast<DWORD>(CRYPT_E_NOT_FOUND);
  return std::ranges::count(purposes, std::string_view(szOID_PKIX_KP_SERVER_AUTH)) > 0;
}

bool is_in(const CertificateStore& store, PCCERT_CONTEXT certificate) {
  if (!store) return false;
  PCCERT_CONTEXT found =
      CertFindCertificateInStore(store.get(), X509_ASN_ENCODING, 0, CERT_FIND_EXISTING, certificate, nullptr);
  CertFreeCertificateContext(found);
  return found != nullptr;
}

std::string as_pem(PCCERT_CONTEXT certificate) {
  std::string pem(2 * certificate->cbCertEncoded + 100, '\0');
  auto size = static_cast<DWORD>(pem.size());
  if (CryptBinaryToStringA(certificate->pbCertEncoded, certificate->cbCertEncoded, CRYPT_STRING_BASE64HEADER,
                           pem.data(), &size) == 0)
    return {};
  return pem.substr(0, size);
}

std::string read_root_store() {
  const CertificateStore roots = open_certificate_store(L"ROOT");
  const CertificateStore distrusted = open_certificate_store(L"Disallowed");
  std::string pem;
  for (PCCERT_CONTEXT root = nullptr;
       roots && (root = CertEnumCertificatesInStore(roots.get(), root)) != nullptr;) {
    // One that has expired could be chosen over its successor, which has the same name.
    const bool is_valid = CertVerifyTimeValidity(nullptr, root->pCertInfo) == 0;
    if (is_valid && may_vouch_for_servers(root) && !is_in(distrusted, root)) pem += as_pem(root);
  }
  return pem;
}

}  // namespace

// Unix's folder would be \etc on the current drive, which any user may create.
std::optional<std::string> system_roots_folder() { return std::nullopt; }

// Windows fetches a public authority only when one of its own programs first needs it, so the spare ones are
// always added.
std::optional<std::string> system_roots_bundle(
    const std::function<std::optional<std::string>()>& spare_bundle) {
  static const auto bundle = [&]() -> std::unique_ptr<TemporaryFile> {
    std::string pem = read_root_store();
    if (const auto spare = spare_bundle())
      pem += read_small_file(*spare, Fault::unusable, "Run the step again.");
    if (pem.empty()) return nullptr;
    return std::make_unique<TemporaryFile>(TemporaryFile::Plan{.prefix = "holdfast-roots-",
                                                               .extension = ".pem",
                                                               .content = pem,
                                                               .action = "write the root certificates to"});
  }();
  if (!bundle) return std::nullopt;
  return bundle->path();
}

}  // namespace holdfast
