#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "net/url.h"

namespace holdfast {

struct AwsService {
  /// As in host names and signatures.
  std::string_view name;
  std::string_view endpoint_variable;
};

inline constexpr AwsService s3_service{"s3", "AWS_ENDPOINT_URL_S3"};
inline constexpr AwsService dynamodb_service{"dynamodb", "AWS_ENDPOINT_URL_DYNAMODB"};

/// Without the blanks and line ends that come with a pasted value. Nothing if that leaves it empty.
std::optional<std::string> aws_variable(const std::string& name);

/// `given`, else AWS_REGION, else AWS_DEFAULT_REGION.
std::optional<std::string> find_region(const std::optional<std::string>& given);

/// `given`, else the service's own variable, else AWS_ENDPOINT_URL. Its path ends in a slash.
std::optional<HttpUrl> find_custom_endpoint(const AwsService& service,
                                            const std::optional<std::string>& given);

HttpUrl standard_endpoint(const AwsService& service, const std::string& region);

}  // namespace holdfast
