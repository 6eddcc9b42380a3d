#include "github/cache_client.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/text.h"
#include "github/cache_errors.h"
#include "net/digest.h"
#include "os/system.h"

namespace holdfast {
namespace {

constexpr const char* cache_methods_path = "/twirp/github.actions.results.api.v1.CacheService/";
constexpr const char* reserve_method = "CreateCacheEntry";

/// As many tries as the service's own client makes.
constexpr int most_foreign_replies = 5;

/// The service leaves out empty fields, and may spell names either way.
struct CacheAnswer {
  explicit CacheAnswer(const HttpReply& reply) : fields(parse_json(reply.body)) {}

  [[nodiscard]] std::string text(const char* name, const char* other_spelling = "") const {
    for (const char* spelling : {name, other_spelling}) {
      if (const auto found = fields.find(spelling); found != fields.end() && found->is_string())
        return *found;
    }
    return {};
  }

  [[nodiscard]] bool ok() const { return fields.contains("ok") && fields.at("ok") == true; }

  [[nodiscard]] HttpUrl url(const char* name, const char* other_spelling) const {
    if (auto parsed = parse_http_url(text(name, other_spelling))) return std::move(*parsed);
    throw not_a_cache_service("It gave no usable URL.");
  }

  nlohmann::json fields;
};

/// Throws unless the reply is a 200 from a cache service.
CacheAnswer answer_in(const HttpReply& reply) {
  CacheAnswer answer(reply);
  if (reply.status != 200) throw cache_error(reply.status, answer.text("msg"));
  if (!answer.fields.is_object()) throw not_a_cache_service("Its reply is not JSON.");
  return answer;
}

HttpUrl with_parameters(HttpUrl url, const QueryParameters& parameters) {
  url.query += (url.query.empty() ? "" : "&") + format_query(parameters);
  return url;
}

std::string block_id(std::size_t number) { return to_base64(fmt::format("{:012}", number)); }

/// The blob service answers in XML, so this is from a proxy or a gateway on the way.
bool is_web_page(const HttpReply& reply) {
  const std::string start = to_lower(trim(reply.body).substr(0, 16));
  return reply.header("content-type").starts_with("text/html") || start.starts_with("<html") ||
         start.starts_with("<!doctype html");
}

}  // namespace

CacheAccess find_cache_access() {
  // Forgejo's runner sets this too.
  if (environment("GITEA_ACTIONS") == "true") throw cache_for_each_runner();
  const auto token = environment("ACTIONS_RUNTIME_TOKEN");
  if (!token) throw no_cache_token();
  const auto service = parse_http_url(environment("ACTIONS_RESULTS_URL").value_or(""));
  if (!service) throw no_cache_version_2("ACTIONS_RESULTS_URL is not set");
  const std::string mode = to_lower(environment("ACTIONS_CACHE_MODE").value_or("write"));
  if (mode == "none" || mode == "write-only") throw cache_not_readable();
  return {*service, Secret(*token), mode == "read"};
}

CacheClient::CacheClient(CacheAccess access, HttpClient& http, const Runtime& runtime)
    : CacheClient(
          std::move(access), http.sender(),
          [&http]() -> HttpSend {
            return
                [own = std::make_shared<HttpClient>(http.another_connection())](
                    const HttpRequest& request, Deadline deadline) { return own->send(request, deadline); };
          },
          runtime) {}

CacheClient CacheClient::another_connection() const {
  CacheClient other(access_, connect_(), connect_, runtime_);
  other.service_has_answered_ = true;
  return other;
}

std::optional<HttpUrl> CacheClient::reserve(const CacheKey& key, Deadline deadline) {
  if (access_.read_only) throw cache_not_writable();
  const HttpReply reply = call(reserve_method, {{"key", key.key}, {"version", key.version}}, deadline);
  if (reply.status == 409) return std::nullopt;
  const CacheAnswer answer = answer_in(reply);
  if (!answer.ok()) throw cache_refusal(answer.text("message"));
  return answer.url("signed_upload_url", "signedUploadUrl");
}

bool CacheClient::upload(const HttpUrl& signed_url, const Source& whole, const Pulse& pulse) {
  return put(signed_url, whole, {{"x-ms-blob-type", "BlockBlob"}}, pulse);
}

bool CacheClient::upload_block(const HttpUrl& signed_url, std::size_t number, const Source& block,
                               const Pulse& pulse) {
  return put(with_parameters(signed_url, {{"comp", "block"}, {"blockid", block_id(number)}}), block, {},
             pulse);
}

bool CacheClient::join_blocks(const HttpUrl& signed_url, std::size_t count, const Pulse& pulse) {
  std::string list = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
  for (std::size_t number = 0; number < count; ++number)
    list += fmt::format("<Latest>{}</Latest>", block_id(number));
  return put(with_parameters(signed_url, {{"comp", "blocklist"}}), source_of(list + "</BlockList>"), {},
             pulse);
}

bool CacheClient::finalize(const CacheKey& key, std::uint64_t size, Deadline deadline, const Pulse& pulse) {
  const HttpReply reply = call(
      "FinalizeCacheEntryUpload",
      {{"key", key.key}, {"version", key.version}, {"size_bytes", std::to_string(size)}}, deadline, pulse);
  if (reply.status == 404 || reply.status == 409) return false;
  const CacheAnswer answer = answer_in(reply);
  if (!answer.ok() && !answer.text("message").empty()) throw cache_refusal(answer.text("message"));
  return answer.ok();
}

std::optional<CacheHit> CacheClient::look_up(const std::vector<std::string>& prefixes,
                                             const std::string& version, Deadline deadline) {
  // Reports differ on whether `key` alone matches as a prefix, so it is among the restore keys too.
  const CacheAnswer answer = answer_in(
      call("GetCacheEntryDownloadURL",
           {{"key", prefixes.front()}, {"restore_keys", prefixes}, {"version", version}}, deadline));
  if (!answer.ok()) return std::nullopt;
  return CacheHit{answer.text("matched_key", "matchedKey"),
                  answer.url("signed_download_url", "signedDownloadUrl")};
}

bool CacheClient::download(const CacheHit& hit, const ByteRange& range, const PlacedSink& sink,
                           const Pulse& pulse) {
  return transfer(
      {.url = hit.signed_url, .transfer = HttpTransfer{.download = sink, .range = range, .pulse = pulse}});
}

HttpReply CacheClient::call(const std::string& method, const nlohmann::json& message, Deadline deadline,
                            const Pulse& pulse) {
  Instant& limited_until = limited_until_[method];
  if (runtime_.clock.now() < limited_until) throw cache_rate_limited();
  HttpRequest request{.method = "POST",
                      .url = access_.service,
                      .headers = {{"Authorization", "Bearer " + access_.token.reveal()},
                                  {"Content-Type", "application/json"}},
                      .body = message.dump(),
                      // A reservation that libcurl sent twice would look like somebody else's.
                      .fresh_connection = method == reserve_method};
  if (request.url.path.ends_with('/')) request.url.path.pop_back();
  request.url.path += cache_methods_path + method;
  if (pulse) request.transfer = HttpTransfer{.pulse = pulse};

  HttpReply reply = send_(request, deadline);
  if (reply.status != 429) {
    refuse_if_not_from_the_service(reply);
    return reply;
  }
  const std::int64_t seconds = parse_integer(reply.header("retry-after")).value_or(10);
  limited_until = runtime_.clock.now() + std::clamp<std::int64_t>(seconds, 1, 120) * 1s;
  throw cache_rate_limited();
}

/// The service always answers in JSON, so any other refusal comes from a proxy or a gateway, and is tried
/// again. If a server has never answered in JSON, its fifth such refusal is final.
void CacheClient::refuse_if_not_from_the_service(const HttpReply& reply) {
  const bool is_json = parse_json(reply.body).is_object();
  service_has_answered_ = service_has_answered_ || is_json;
  if (is_json || reply.status / 100 != 4 || reply.status == 409) return;
  if (service_has_answered_) throw not_a_cache_service(fmt::format("It answered {}.", reply.status));
  const Error error = cache_error(reply.status, "");
  throw Error(++foreign_replies_ < most_foreign_replies ? Fault::unreachable : error.fault(), error.what());
}

bool CacheClient::put(HttpUrl url, const Source& body, HttpHeaders headers, const Pulse& pulse) {
  return transfer({.method = "PUT",
                   .url = std::move(url),
                   .headers = std::move(headers),
                   .transfer = HttpTransfer{.upload = &body, .pulse = pulse}});
}

bool CacheClient::transfer(const HttpRequest& request) {
  const HttpReply reply = send_(request, runtime_.clock.now() + longest_transfer);
  const int status = reply.status;
  // A 416 says that the blob has no bytes in the range that was asked for.
  if (status == 200 || status == 201 || status == 206 || status == 416) return true;
  if (is_web_page(reply)) throw not_a_cache_service(fmt::format("It answered {}.", status));
  if (status == 403 || status == 404) return false;
  // Without the body, in which the blob service may quote the signed URL.
  throw cache_error(status, "");
}

}  // namespace holdfast
