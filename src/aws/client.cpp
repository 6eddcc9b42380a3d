#include "aws/client.h"

namespace holdfast {

AwsClient::AwsClient(const AwsService& service, std::string region,
                     std::shared_ptr<CredentialSource> credentials, const Runtime& runtime)
    : scope_{.region = std::move(region),
             .service = std::string(service.name),
             .path_as_sent = service.name == s3_service.name,
             .content_hash_header = service.name == s3_service.name},
      credentials_(std::move(credentials)),
      clock_(runtime.clock),
      http_(runtime, aws_variable("AWS_CA_BUNDLE")) {}

HttpReply AwsClient::send(HttpRequest request, Deadline deadline) {
  const Credentials credentials = credentials_->current(deadline);
  sign_request(request, credentials, scope_, clock_.wall());
  return http_.send(request, deadline);
}

}  // namespace holdfast
