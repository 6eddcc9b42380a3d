#include "aws/client.h"

#include <fmt/core.h>

#include <mutex>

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

struct AwsClient::Shared {
  struct ServiceClock {
    WallTime time;
    Instant seen_at;
  };

  const SigningScope first_scope;
  const std::shared_ptr<CredentialSource> credentials;
  const Runtime runtime;
  /// It sends nothing. The connections are made from it, so that the trusted roots are read once.
  const HttpClient http{runtime, find_ca_bundle()};

  std::mutex mutex;
  /// The service's time is carried forward on the monotonic clock, so it stays right if someone corrects this
  /// machine's calendar clock.
  std::optional<ServiceClock> service_clock;
};

AwsClient::AwsClient(const AwsService& service, std::string region,
                     std::shared_ptr<CredentialSource> credentials, const Runtime& runtime)
    : AwsClient(std::shared_ptr<Shared>(new Shared{{.region = std::move(region),
                                                    .service = std::string(service.name),
                                                    .path_as_sent = service.name == s3_service.name,
                                                    .content_hash_header = service.name == s3_service.name},
                                                   std::move(credentials),
                                                   runtime})) {}

AwsClient::AwsClient(std::shared_ptr<Shared> shared)
    : shared_(std::move(shared)), scope_(shared_->first_scope), http_(shared_->http.another_connection()) {}

const std::shared_ptr<CredentialSource>& AwsClient::credentials() const { return shared_->credentials; }

HttpReply AwsClient::send(const HttpRequest& request, Deadline deadline) {
  CredentialSource& source = *shared_->credentials;
  const Credentials credentials = source.current(deadline);
  HttpReply reply = sign_and_send(request, credentials, deadline);
  if (is_refused_with(reply, wrong_clock_codes) && adopt_clock_of(reply))
    reply = sign_and_send(request, credentials, deadline);
  if (is_refused_with(reply, stale_token_codes) && source.discard(credentials))
    reply = sign_and_send(request, source.current(deadline), deadline);
  return reply;
}

HttpReply AwsClient::sign_and_send(HttpRequest request, const Credentials& credentials, Deadline deadline) {
  sign_request(request, credentials, scope_, signing_clock());
  return http_.send(request, deadline);
}

WallTime AwsClient::signing_clock() {
  const WallTime local = shared_->runtime.clock.wall();
  const Instant now = shared_->runtime.clock.now();
  const std::lock_guard reading(shared_->mutex);
  const auto& theirs = shared_->service_clock;
  signed_by_service_clock_ = theirs.has_value();
  return theirs ? theirs->time + (now - theirs->seen_at) : local;
}

bool AwsClient::adopt_clock_of(const HttpReply& reply) {
  if (signed_by_service_clock_) return false;
  const Runtime& runtime = shared_->runtime;
  const WallTime local = runtime.clock.wall();
  const Shared::ServiceClock theirs{reply.date_or(local), runtime.clock.now()};
  const Duration skew = std::chrono::abs(theirs.time - local);
  if (skew < tolerated_skew) return false;
  {
    const std::lock_guard writing(shared_->mutex);
    // Another connection was refused at the same time, and has said so.
    if (shared_->service_clock) return true;
    shared_->service_clock = theirs;
  }
  runtime.log.info(
      fmt::format("This machine's clock is off by {}, so {} requests are signed by the server's.",
                  format_duration(skew), scope_.service));
  return true;
}

}  // namespace holdfast
