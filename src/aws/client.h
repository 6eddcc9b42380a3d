#pragma once

#include <memory>
#include <optional>
#include <string>

#include "aws/credentials.h"
#include "aws/settings.h"
#include "aws/sigv4.h"
#include "net/http.h"

namespace holdfast {

/// Signs requests for one service in one region, and sends them.
class AwsClient {
public:
  AwsClient(const AwsService& service, std::string region, std::shared_ptr<CredentialSource> credentials,
            const Runtime& runtime);

  /// One attempt. Any status is a reply. If the service refuses it for this machine's clock or for expired
  /// credentials, it is first signed and sent again with that put right.
  HttpReply send(const HttpRequest& request, Deadline deadline);

  [[nodiscard]] const std::string& region() const { return scope_.region; }
  void set_region(std::string region) { scope_.region = std::move(region); }

  [[nodiscard]] const std::shared_ptr<CredentialSource>& credentials() const { return credentials_; }

private:
  struct ServiceClock {
    WallTime time;
    Instant seen_at;
  };

  HttpReply sign_and_send(HttpRequest request, Deadline deadline);
  WallTime signing_clock();
  bool adopt_clock_of(const HttpReply& reply);

  SigningScope scope_;
  std::shared_ptr<CredentialSource> credentials_;
  Runtime runtime_;
  HttpClient http_;
  /// Followed on the monotonic clock, so that it stays right when the calendar clock is set right.
  std::optional<ServiceClock> service_clock_;
};

}  // namespace holdfast
