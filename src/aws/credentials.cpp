#include "aws/credentials.h"

#include <fmt/core.h>

#include "aws/settings.h"
#include "base/error.h"

namespace holdfast {
namespace {

class EnvironmentCredentials final : public CredentialSource {
public:
  Credentials current(Deadline /*deadline*/) override {
    const bool lacks_id = credentials_.key_id.empty();
    if (!lacks_id && !credentials_.secret_key.empty()) return credentials_;
    throw Error(Fault::denied,
                fmt::format("There are no AWS credentials: {} is not set.",
                            lacks_id ? "AWS_ACCESS_KEY_ID" : "AWS_SECRET_ACCESS_KEY"),
                "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. In a workflow, run "
                "aws-actions/configure-aws-credentials before this step.");
  }

  [[nodiscard]] bool may_expire() const override { return !credentials_.session_token.empty(); }

private:
  Credentials credentials_{.key_id = aws_variable("AWS_ACCESS_KEY_ID").value_or(""),
                           .secret_key = Secret(aws_variable("AWS_SECRET_ACCESS_KEY").value_or("")),
                           .session_token = Secret(aws_variable("AWS_SESSION_TOKEN").value_or(""))};
};

}  // namespace

std::unique_ptr<CredentialSource> find_credential_source() {
  return std::make_unique<EnvironmentCredentials>();
}

}  // namespace holdfast
