#pragma once

#include <string>

#include "base/secret.h"
#include "net/http.h"

namespace holdfast {

/// Gets the tokens with which a job proves its identity to a cloud.
class OidcClient {
public:
  /// Sends nothing. Throws if this is not a job with the `id-token: write` permission.
  OidcClient(const std::string& audience, const Runtime& runtime);

  /// One attempt. A token lasts about five minutes.
  Secret new_token(Deadline deadline);

private:
  HttpUrl url_;
  Secret request_token_;
  HttpClient http_;
};

}  // namespace holdfast
