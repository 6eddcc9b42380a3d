#include "support/test_bucket.h"

#include <fmt/core.h>
#include <openssl/sha.h>
#include <pugixml.hpp>

#include <array>
#include <atomic>

namespace holdfast::testing {
namespace {

std::string payload_hash(const std::string& body) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(body.data()), body.size(), digest.data());
  std::string hex;
  for (const auto byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string object_path(const std::string& key) {
  std::string path = "/";
  for (const char letter : key) path += letter == '/' ? "/" : web_escape({&letter, 1});
  return path;
}

std::string unused_bucket_name() {
  static std::atomic<int> made = 0;
  return fmt::format("locks-{}", ++made);
}

}  // namespace

TestBucket::TestBucket(std::string endpoint) : endpoint_(std::move(endpoint)), name_(unused_bucket_name()) {
  send("PUT", "");
}

std::string TestBucket::store_url_via(const std::string& endpoint) const {
  return fmt::format("s3://{}?endpoint={}", name_, endpoint);
}

std::optional<std::string> TestBucket::get(const std::string& key) const {
  const auto reply = send("GET", object_path(key));
  return reply.status == 404 ? std::nullopt : std::optional(reply.body);
}

void TestBucket::put(const std::string& key, const std::string& body) const {
  send("PUT", object_path(key), body);
}

void TestBucket::remove(const std::string& key) const { send("DELETE", object_path(key)); }

std::vector<std::string> TestBucket::list(const std::string& prefix) const {
  std::vector<std::string> keys;
  for (bool more = true; more;) {
    // In sorted order, since older versions of libcurl sign the query as it stands.
    const auto query = fmt::format("?list-type=2&prefix={}&start-after={}", web_escape(prefix),
                                   keys.empty() ? "" : web_escape(keys.back()));
    pugi::xml_document document;
    document.load_string(send("GET", query).body.c_str());
    const auto page = document.child("ListBucketResult");
    if (!page) throw std::runtime_error("cannot list " + name_);
    for (const auto& object : page.children("Contents")) keys.emplace_back(object.child_value("Key"));
    more = page.child("IsTruncated").text().as_bool();
  }
  return keys;
}

WebReply TestBucket::send(const std::string& method, const std::string& path, const std::string& body) const {
  const WebRequest request{
      .method = method,
      .target = "/" + name_ + path,
      .headers = {{"x-amz-content-sha256", payload_hash(body)}, {"content-type", "application/octet-stream"}},
      .body = body};
  auto reply = send_web_request(endpoint_, request, "s3");
  if (reply.status / 100 != 2 && !(method == "GET" && reply.status == 404)) {
    throw std::runtime_error(fmt::format("{} {}: {} {}", method, request.target, reply.status, reply.body));
  }
  return reply;
}

}  // namespace holdfast::testing
