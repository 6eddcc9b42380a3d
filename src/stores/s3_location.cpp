#include "stores/s3_location.h"

#include <fmt/core.h>

#include "aws/settings.h"
#include "base/error.h"
#include "base/text.h"
#include "stores/record_name.h"

namespace holdfast {
namespace {

constexpr std::size_t longest_s3_key = 1024;

std::string checked_prefix(const std::string& path) {
  if (path.empty()) return {};
  auto prefix = path + "/";
  if (constexpr auto limit = longest_s3_key - longest_object_name; prefix.size() > limit) {
    throw Error(Fault::usage, fmt::format("The store's prefix is over the limit of {} bytes.", limit - 1),
                "Choose a shorter one.");
  }
  if (!is_utf8(prefix) || prefix.find('\\') != prefix.npos || ("/" + prefix).find("/../") != prefix.npos) {
    throw Error(Fault::usage,
                fmt::format("The prefix {} means different things to different servers.", quote(path)),
                "Write it in UTF-8, with forward slashes and without \"..\".");
  }
  return prefix;
}

/// AWS's certificate covers one label in front of the service's host, so a dot rules this out.
bool fits_in_host_name(std::string_view bucket) {
  return bucket.size() <= 63 && bucket.find_first_of("._") == bucket.npos && to_lower(bucket) == bucket;
}

HttpUrl find_bucket_root(const StoreUrl& url, const std::string& region) {
  const auto custom = find_custom_endpoint(s3_service, url.option("endpoint"));
  HttpUrl root = custom.value_or(standard_endpoint(s3_service, region));
  if (!custom && fits_in_host_name(url.authority)) {
    root.host = url.authority + "." + root.host;
  } else {
    root.path += url.authority + "/";
  }
  return root;
}

}  // namespace

std::string S3Location::url_of(std::string_view key) const {
  return fmt::format("s3://{}/{}{}", bucket, prefix, key);
}

void check_bucket_name(std::string_view bucket) {
  if (bucket.empty()) {
    throw Error(Fault::usage, "The bucket's name is missing.",
                "Write s3://BUCKET, and check that any variable that should hold the name is set.");
  }
  // Not shown, since it may be a key and its secret.
  if (bucket.find_first_of(":@") != bucket.npos) {
    throw Error(
        Fault::usage, "A bucket is given by its name alone, not with a password, a port or as an ARN.",
        "Write s3://BUCKET or s3://BUCKET?endpoint=https://HOST:PORT. Keys go in AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY.");
  }
  // Looser than AWS's rule for new buckets: old ones and other servers allow capitals and underscores.
  const auto lower = to_lower(bucket);
  if (lower.size() < 3 || lower.size() > 255 || lower.find_first_of(".-") == 0 ||
      lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") != lower.npos) {
    throw Error(Fault::usage, fmt::format("{} is not a bucket's name.", quote(redact_url(bucket))),
                "A name has three or more letters, digits, dots and hyphens. A prefix and options go in the "
                "store's URL, as in s3://BUCKET/PREFIX?region=eu-west-1.");
  }
}

S3Location find_s3_location(const StoreUrl& url, const StoreSettings& settings) {
  check_bucket_name(url.authority);
  const auto given_region = url.option("region");
  // A guess is safe: a bucket is in one region, and S3 names it when it is asked in another.
  const auto region = find_region(given_region ? given_region : settings.aws_region).value_or("us-east-1");
  return {.bucket = url.authority,
          .prefix = checked_prefix(url.path),
          .region = region,
          .bucket_root = find_bucket_root(url, region)};
}

}  // namespace holdfast
