#include "aws/client.h"

#include <fmt/core.h>

#include "aws/service_error.h"
#include "base/duration.h"

namespace holdfast {
namespace {

/// The strictest services refuse a signature whose time is five minutes off.
constexpr Duration tolerated_skew = 4min;

// Only S3 has a code that always means a wrong clock. The others have more causes, so the reply's date
// decides.
constexpr std::string_view wrong_clock_codes =
    "RequestTimeTooSkewed RequestExpired InvalidSignatureException SignatureDoesNotMatch";
constexpr std::string_view stale_token_codes =
    "ExpiredToken ExpiredTokenException TokenRefreshRequired InvalidToken";

bool is_refused_with(const HttpReply& reply, std::string_view codes) {
  return reply.status / 100 == 4 && service_error(reply).is_any_of(codes);
}

}  // namespace

AwsClient::AwsClient(const AwsService& service, std::string region,
                     std::shared_ptr<CredentialSource> credentials, const Runtime& runtime)
    : scope_{.region = std::move(region),
             .service = std::string(service.name),
             .path_as_sent = service.name == s3_service.name,
             .content_hash_header = service.name == s3_service.name},
      credentials_(std::move(credentials)),
      runtime_(runtime),
      http_(runtime, find_ca_bundle()) {}

HttpReply AwsClient::send(const HttpRequest& request, Deadline deadline) {
  const Credentials credentials = credentials_->current(deadline);
  HttpReply reply = sign_and_send(request, credentials, deadline);
  if (is_refused_with(reply, wrong_clock_codes) && adopt_clock_of(reply))
    reply = sign_and_send(request, credentials, deadline);
  if (is_refused_with(reply, stale_token_codes) && credentials_->discard(credentials))
    reply = sign_and_send(request, credentials_->current(deadline), deadline);
  return reply;
}

HttpReply AwsClient::sign_and_send(HttpRequest request, const Credentials& credentials, Deadline deadline) {
  sign_request(request, credentials, scope_, signing_clock());
  return http_.send(request, deadline);
}

WallTime AwsClient::signing_clock() {
  if (!service_clock_) return runtime_.clock.wall();
  return service_clock_->time + (runtime_.clock.now() - service_clock_->seen_at);
}

bool AwsClient::adopt_clock_of(const HttpReply& reply) {
  if (service_clock_) return false;
  const WallTime local = runtime_.clock.wall();
  const WallTime date = reply.date_or(local);
  const Duration skew = std::chrono::abs(date - local);
  if (skew < tolerated_skew) return false;
  service_clock_ = {date, runtime_.clock.now()};
  runtime_.log.info(
      fmt::format("This machine's clock is off by {}, so {} requests are signed by the server's.",
                  format_duration(skew), scope_.service));
  return true;
}

}  // namespace holdfast
