#include "stores/aws_credentials.h"

#include "aws/credential_chain.h"
#include "aws/sts.h"
#include "github/oidc.h"
#include "os/system.h"

namespace holdfast {
namespace {

// The Action's pre stage opens the store before an earlier step has set up credentials, so the lack of them
// is kept for the first request.
std::shared_ptr<CredentialSource> usual_credentials(const std::string& region, const Runtime& runtime) {
  try {
    return find_credential_source(region, runtime);
  } catch (const Error& error) {
    return refreshed_credentials({.issue = [error](Deadline) -> IssuedCredentials { throw Error(error); }},
                                 runtime);
  }
}

}  // namespace

std::shared_ptr<CredentialSource> find_store_credentials(const StoreSettings& settings,
                                                         const std::string& region, const Runtime& runtime) {
  if (!settings.role_to_assume) return usual_credentials(region, runtime);
  const auto oidc = std::make_shared<OidcClient>(
      region.starts_with("cn-") ? "sts.amazonaws.com.cn" : "sts.amazonaws.com", runtime);
  // The name shows in CloudTrail, where it leads to the run.
  const Role role{*settings.role_to_assume, "role-to-assume",
                  "holdfast-" + environment("GITHUB_RUN_ID").value_or("job")};
  const WebIdentity identity{"GitHub's OIDC token",
                             [oidc](Deadline deadline) { return oidc->new_token(deadline); }};
  return refreshed_credentials(web_identity_issuer(role, identity, region, runtime), runtime);
}

}  // namespace holdfast
