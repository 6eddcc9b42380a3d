#include "stores/s3_error.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace holdfast {
namespace {

struct Diagnosis {
  Fault fault;
  std::string advice;
};

struct KnownCodes {
  std::string_view codes;
  Fault fault;
  std::string_view advice;
};

constexpr std::string_view advice_when_overloaded =
    "The store is getting too many requests. Try again later.";
constexpr std::string_view advice_when_failing = "The store is failing for now. Try again later.";

constexpr std::array<KnownCodes, 9> known_codes{{
    {"NoSuchBucket InvalidBucketName", Fault::unusable,
     "The bucket does not exist. Check its name and the endpoint, or create it."},
    {"SignatureDoesNotMatch", Fault::denied,
     "The secret key is wrong. Check that AWS_SECRET_ACCESS_KEY is the one that goes with "
     "AWS_ACCESS_KEY_ID."},
    {"InvalidAccessKeyId", Fault::denied,
     "The store does not know this access key. Check AWS_ACCESS_KEY_ID and the endpoint. Temporary "
     "credentials "
     "also need AWS_SESSION_TOKEN."},
    {"ExpiredToken TokenRefreshRequired", Fault::denied,
     "The temporary credentials have expired. Get new ones, for a session that lasts as long as the job."},
    {"InvalidToken InvalidTokenId", Fault::denied,
     "The session token is wrong. Set AWS_SESSION_TOKEN to the one that goes with the key, or unset it."},
    {"RequestTimeTooSkewed", Fault::denied,
     "This machine's clock is too far from the store's. Set it right."},
    {"NotImplemented", Fault::unusable,
     "The server lacks something that Holdfast needs, probably conditional writes. Use a store that has "
     "them."},
    {"SlowDown", Fault::overloaded, advice_when_overloaded},
    {"RequestTimeout BadDigest IncompleteBody InternalError OperationAborted", Fault::unreachable,
     advice_when_failing},
}};

std::string error_field(const HttpReply& reply, const char* name) {
  pugi::xml_document document;
  document.load_buffer(reply.body.data(), reply.body.size());
  return document.child("Error").child_value(name);
}

std::string show_server_text(std::string_view text) { return printable(shorten(text, 64)); }

Diagnosis diagnose_by_status(const HttpReply& reply, const S3Operation& operation,
                             const S3Location& location) {
  const int status = reply.status;
  if (status == 429) return {Fault::overloaded, std::string(advice_when_overloaded)};
  if (status == 408 || (status >= 500 && status != 501))
    return {Fault::unreachable, std::string(advice_when_failing)};
  if (status == 407) return {Fault::denied, "The proxy refused. Check the user and password in http_proxy."};
  if (status == 401 || status == 403) {
    return {Fault::denied, fmt::format("Access is denied. The role needs {} for {}/{}*.",
                                       operation.permissions, location.bucket, location.prefix)};
  }
  const auto message = error_field(reply, "Message");
  return {Fault::unusable, fmt::format("{}Check that {} is the S3 endpoint for this bucket.",
                                       message.empty() ? "" : fmt::format("It says {}. ", quote(message)),
                                       location.bucket_root.origin())};
}

Diagnosis diagnose(const HttpReply& reply, const std::string& code, const S3Operation& operation,
                   const S3Location& location) {
  auto region = reply.header("x-amz-bucket-region");
  if (region.empty()) region = error_field(reply, "Region");
  if (reply.status >= 300 && reply.status <= 400 && !region.empty() && region != location.region) {
    return {Fault::unusable,
            fmt::format("The bucket is in {0}, not {1}. Set AWS_REGION, or add region={0} to the "
                        "store's URL.",
                        show_server_text(region), location.region)};
  }
  for (const auto& known : known_codes) {
    if (std::ranges::count(split(known.codes, " "), code) > 0)
      return {known.fault, std::string(known.advice)};
  }
  return diagnose_by_status(reply, operation, location);
}

}  // namespace

std::string s3_error_code(const HttpReply& reply) { return error_field(reply, "Code"); }

Error s3_error(const HttpReply& reply, const S3Operation& operation, const S3Location& location,
               std::string_view key) {
  const auto code = s3_error_code(reply);
  const auto [fault, advice] = diagnose(reply, code, operation, location);
  return {fault,
          fmt::format("Could not {} {} ({}{}{}).", operation.verb, printable(location.url_of(key)),
                      reply.status, code.empty() ? "" : " ", show_server_text(code)),
          advice};
}

}  // namespace holdfast
