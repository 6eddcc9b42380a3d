#pragma once

#include <memory>
#include <optional>
#include <string>

#include "aws/credentials.h"
#include "aws/settings.h"
#include "aws/sigv4.h"
#include "net/http.h"

namespace holdfast {

/// Signs requests for one service in one region, and sends them. Each task needs a client of its own, but
/// clients may share a source of credentials.
class AwsClient {
public:
  AwsClient(const AwsService& service, std::string region, std::shared_ptr<CredentialSource> credentials,
            const Runtime& runtime);

  /// Makes one attempt, and returns the reply whatever its status. If the service refuses the request because
  /// this machine's clock is wrong or the credentials have expired, that is corrected and it is sent again.
  HttpReply send(const HttpRequest& request, Deadline deadline);

  [[nodiscard]] const std::string& region() const { return scope_.region; }
  void set_region(std::string region) { scope_.region = std::move(region); }

  [[nodiscard]] const std::shared_ptr<CredentialSource>& credentials() const { return credentials_; }

private:
  struct ServiceClock {
    WallTime time;
    Instant seen_at;
  };

  HttpReply sign_and_send(HttpRequest request, const Credentials& credentials, Deadline deadline);
  WallTime signing_clock();
  bool adopt_clock_of(const HttpReply& reply);

  SigningScope scope_;
  std::shared_ptr<CredentialSource> credentials_;
  Runtime runtime_;
  HttpClient http_;
  /// The service's time is carried forward on the monotonic clock, so it stays right if someone corrects this
  /// machine's calendar clock.
  std::optional<ServiceClock> service_clock_;
};

}  // namespace holdfast
