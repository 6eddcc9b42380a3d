#include "aws/settings.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "os/system.h"

namespace holdfast {
namespace {

struct AwsSetting {
  std::string value;
  /// For messages.
  std::string source;
};

std::optional<AwsSetting> first_setting(const std::optional<std::string>& given, std::string_view option,
                                        std::initializer_list<std::string> variables) {
  if (given && !trim(*given).empty())
    return AwsSetting{std::string(trim(*given)), fmt::format("The {}", option)};
  for (const auto& variable : variables) {
    if (const auto value = aws_variable(variable)) return AwsSetting{*value, variable};
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> aws_variable(const std::string& name) {
  const std::string value(trim(environment(name).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
}

std::optional<std::string> find_region(const std::optional<std::string>& given) {
  const auto setting = first_setting(given, "region", {"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (!setting) return std::nullopt;
  auto region = to_lower(setting->value);
  // It becomes part of a host name.
  if (region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != region.npos) {
    throw Error(Fault::usage,
                fmt::format("{} is {}, which is not a region.", setting->source, quote(setting->value)),
                "Give the region's code, such as eu-west-1.");
  }
  return region;
}

std::optional<HttpUrl> find_custom_endpoint(const AwsService& service,
                                            const std::optional<std::string>& given) {
  const auto setting =
      first_setting(given, "endpoint", {std::string(service.endpoint_variable), "AWS_ENDPOINT_URL"});
  if (!setting) return std::nullopt;
  auto url = parse_http_url(setting->value);
  if (!url || !url->query.empty()) {
    throw Error(Fault::usage,
                fmt::format("{} is {}, which is not a server's URL.", setting->source,
                            quote(redact_url(setting->value))),
                "Write https://HOST or http://HOST:PORT, with no user, password or query.");
  }
  if (!url->path.ends_with('/')) url->path += '/';
  return url;
}

HttpUrl standard_endpoint(const AwsService& service, const std::string& region) {
  const auto* const domain = region.starts_with("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
  return {.scheme = "https", .host = fmt::format("{}.{}.{}", service.name, region, domain), .path = "/"};
}

}  // namespace holdfast
