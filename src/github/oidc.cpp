#include "github/oidc.h"

#include <fmt/core.h>

#include "net/json_fields.h"
#include "os/system.h"

namespace holdfast {

OidcClient::OidcClient(const std::string& audience, const Runtime& runtime)
    : request_token_(environment("ACTIONS_ID_TOKEN_REQUEST_TOKEN").value_or("")), http_(runtime) {
  const auto url = parse_http_url(environment("ACTIONS_ID_TOKEN_REQUEST_URL").value_or(""));
  if (!url || request_token_.empty()) {
    throw Error(
        Fault::denied, "role-to-assume needs GitHub's OIDC token, and this process cannot ask for one.",
        environment("GITHUB_ACTIONS")
            ? "Add `id-token: write` to the job's `permissions`. A pull request from a fork never gets it."
            : "Outside GitHub Actions, leave it out and use an AWS profile that has role_arn.");
  }
  url_ = *url;
  url_.query += (url_.query.empty() ? "" : "&") + format_query({{"audience", audience}});
}

Secret OidcClient::new_token(Deadline deadline) {
  const HttpHeaders headers{{"Authorization", "Bearer " + request_token_.reveal()},
                            {"Accept", "application/json"}};
  const HttpReply reply = http_.send({.url = url_, .headers = headers}, deadline);
  if (auto token = json_fields(reply.body)["value"]; reply.status == 200 && !token.empty())
    return Secret(std::move(token));
  const auto cause = fmt::format("GitHub gave no OIDC token ({} from {}).", reply.status, url_.origin());
  if (reply.status == 200 || reply.may_pass()) throw Error(Fault::unreachable, cause, "Try again later.");
  throw Error(Fault::denied, cause,
              "A job needs `id-token: write` in its `permissions`, and can ask for about six hours.");
}

}  // namespace holdfast
