#include "stores/aws_credentials.h"

#include "aws/credential_chain.h"
#include "aws/sts.h"
#include "github/oidc.h"
#include "os/system.h"

namespace holdfast {

std::shared_ptr<CredentialSource> find_store_credentials(const StoreSettings& settings,
                                                         const std::string& region, const Runtime& runtime) {
  if (!settings.role_to_assume) return find_credential_source(region, runtime);
  const auto oidc = std::make_shared<OidcClient>(
      region.starts_with("cn-") ? "sts.amazonaws.com.cn" : "sts.amazonaws.com", runtime);
  // The name shows in CloudTrail, where it leads to the run.
  const Role role{*settings.role_to_assume, "role-to-assume",
                  "holdfast-" + environment("GITHUB_RUN_ID").value_or("job")};
  const WebIdentity identity{"GitHub's OIDC token", [oidc](Deadline deadline) { return oidc->new_token(deadline); }};
  return refreshed_credentials(web_identity_issuer(role, identity, region, runtime), runtime);
}

}  // namespace holdfast
