#pragma once

#include <memory>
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

  /// One attempt. Any status is a reply.
  HttpReply send(HttpRequest request, Deadline deadline);

private:
  SigningScope scope_;
  std::shared_ptr<CredentialSource> credentials_;
  Clock& clock_;
  HttpClient http_;
};

}  // namespace holdfast
