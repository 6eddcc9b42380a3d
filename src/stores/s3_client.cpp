#include "stores/s3_client.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <algorithm>

#include "net/digest.h"
#include "stores/s3_error.h"

namespace holdfast {
namespace {

constexpr S3Operation s3_read{"read", "s3:GetObject and s3:PutObject"};
constexpr S3Operation s3_write{"write", "s3:GetObject and s3:PutObject"};
constexpr S3Operation s3_delete{"delete", "s3:DeleteObject"};
constexpr S3Operation s3_list{"list", "s3:ListBucket"};

/// A 404 may also be a missing bucket, or any web server's answer, and neither means that a lock is free.
bool is_missing_key(const HttpReply& reply) {
  return reply.status == 404 && s3_error_code(reply) == "NoSuchKey";
}

std::string listed_key(const pugi::xml_node& entry, bool escaped) {
  std::string key = entry.child_value("Key");
  if (!escaped) return key;
  std::ranges::replace(key, '+', ' ');
  return url_unescape(key);
}

}  // namespace

S3Client::S3Client(S3Location location, std::shared_ptr<CredentialSource> credentials, const Runtime& runtime)
    : location_(std::move(location)), aws_(s3_service, location_.region, std::move(credentials), runtime) {}

Snapshot S3Client::get(const std::string& key, const Snapshot& known, Deadline deadline) {
  HttpRequest request = object_request("GET", key);
  if (known.bytes) request.headers.emplace_back("If-None-Match", known.version);
  HttpReply reply = aws_.send(std::move(request), deadline);

  Snapshot object;
  if (reply.status == 200) {
    object = {.bytes = std::move(reply.body), .version = version_of(reply)};
  } else if (reply.status == 304 && known.bytes) {
    object = known;
  } else if (reply.status == 403 && s3_error_code(reply) == "AccessDenied") {
    object.denial = s3_error(reply, s3_read, location_, key);
  } else if (!is_missing_key(reply)) {
    throw s3_error(reply, s3_read, location_, key);
  }
  object.now = time_of(reply);
  object.resolution = clock_resolution;
  return object;
}

WriteResult S3Client::put(const std::string& key, std::string_view bytes, const std::optional<Version>& seen,
                          Deadline deadline) {
  HttpRequest request = object_request("PUT", key);
  request.body = bytes;
  // A bucket with Object Lock refuses a write that has no checksum.
  request.headers.emplace_back("Content-MD5", to_base64(md5(bytes)));
  if (seen && seen->empty()) request.headers.emplace_back("If-None-Match", "*");
  if (seen && !seen->empty()) request.headers.emplace_back("If-Match", *seen);
  const HttpReply reply = aws_.send(std::move(request), deadline);

  if (reply.status == 200 && s3_error_code(reply).empty()) return {WriteOutcome::applied, version_of(reply)};
  if (seen && (reply.status == 412 || is_missing_key(reply))) return {WriteOutcome::conflict};
  if (reply.status == 409) return {WriteOutcome::unknown};
  throw s3_error(reply, s3_write, location_, key);
}

void S3Client::remove(const std::string& key, Deadline deadline) {
  const HttpReply reply = aws_.send(object_request("DELETE", key), deadline);
  const bool removed = reply.status / 100 == 2 && s3_error_code(reply).empty();
  if (!removed && !is_missing_key(reply)) throw s3_error(reply, s3_delete, location_, key);
}

S3Page S3Client::list(const std::string& key_prefix, const std::string& page, Deadline deadline) {
  QueryParameters query{
      {"list-type", "2"}, {"encoding-type", "url"}, {"prefix", location_.prefix + key_prefix}};
  if (!page.empty()) query.emplace_back("continuation-token", page);
  HttpRequest request{.url = location_.bucket_root};
  request.url.query = format_query(query);
  const HttpReply reply = aws_.send(std::move(request), deadline);
  if (reply.status != 200) throw s3_error(reply, s3_list, location_, key_prefix);

  pugi::xml_document document;
  const bool parsed = document.load_buffer(reply.body.data(), reply.body.size());
  const auto result = document.child("ListBucketResult");
  const bool truncated = result.child("IsTruncated").text().as_bool();
  S3Page listed{.next = truncated ? result.child_value("NextContinuationToken") : "", .now = time_of(reply)};
  if (!parsed || !result || (truncated && (listed.next.empty() || listed.next == page))) {
    throw Error(Fault::unreachable, fmt::format("The listing of {} is incomplete.", location_.url_of("")),
                "Try again. If it stays so, check that the endpoint is an S3 server.");
  }
  const bool escaped = std::string_view(result.child_value("EncodingType")) == "url";
  for (const auto& entry : result.children("Contents")) {
    const auto key = listed_key(entry, escaped);
    if (key.starts_with(location_.prefix)) listed.keys.push_back(key.substr(location_.prefix.size()));
  }
  return listed;
}

HttpRequest S3Client::object_request(std::string method, const std::string& key) const {
  HttpRequest request{.method = std::move(method), .url = location_.bucket_root};
  request.url.path += url_escape_path(location_.prefix + key);
  return request;
}

StoreTime S3Client::time_of(const HttpReply& reply) const {
  if (const auto date = reply.date()) return *date;
  throw lacks_header("Date");
}

Version S3Client::version_of(const HttpReply& reply) const {
  if (auto etag = reply.header("etag"); !etag.empty()) return etag;
  throw lacks_header("ETag");
}

Error S3Client::lacks_header(std::string_view name) const {
  return {
      Fault::unusable,
      fmt::format("{} answered for the bucket {} without a valid {} header, which a lock needs.",
                  location_.bucket_root.origin(), location_.bucket, name),
      "Check that the endpoint is an S3 server, not its web console, and that no proxy removes the header."};
}

}  // namespace holdfast
