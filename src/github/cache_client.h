// The Actions cache, version 2. Each call is one attempt. A rate limit, and nothing else, throws
// Fault::overloaded; until its Retry-After has passed, calls of that kind throw the same and send nothing.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/secret.h"
#include "net/http.h"

namespace holdfast {

struct CacheAccess {
  HttpUrl service;
  Secret token;
  bool read_only = false;
};

/// From what the runner gives an Action. Where there is no cache to use, it throws and says why.
CacheAccess find_cache_access();

struct CacheKey {
  std::string key;
  /// 64 hex digits.
  std::string version;
};

struct CacheHit {
  std::string key;
  HttpUrl signed_url;
};

class CacheClient {
public:
  static constexpr std::size_t longest_key = 512;

  /// `connect` gives a connection that no other task uses. Any task may call it.
  CacheClient(CacheAccess access, HttpSend send, std::function<HttpSend()> connect, const Runtime& runtime)
      : access_(std::move(access)), send_(std::move(send)), connect_(std::move(connect)), runtime_(runtime) {}

  /// It sends by `http`, which must outlive it.
  CacheClient(CacheAccess access, HttpClient& http, const Runtime& runtime);

  /// A client for another task, for when the service has given a signed URL. Any task may call this.
  [[nodiscard]] CacheClient another_connection() const;

  /// Atomic within a git ref. Gives the signed URL to upload to, or nothing if the key was reserved before.
  std::optional<HttpUrl> reserve(const CacheKey& key, Deadline deadline);

  // A blob is sent whole, or in numbered blocks that are then joined. These three are false if the URL is
  // refused, as it is after an hour.
  bool upload(const HttpUrl& signed_url, const Source& whole, const Pulse& pulse);
  bool upload_block(const HttpUrl& signed_url, std::size_t number, const Source& block, const Pulse& pulse);
  bool join_blocks(const HttpUrl& signed_url, std::size_t count, const Pulse& pulse);

  /// False if it is refused, which also happens for a moment after a good upload.
  bool finalize(const CacheKey& key, std::uint64_t size, Deadline deadline, const Pulse& pulse = {});

  /// The newest entry that starts with the first of `prefixes` that has any. Lookups lag and can go
  /// backwards, so a miss proves nothing.
  std::optional<CacheHit> look_up(const std::vector<std::string>& prefixes, const std::string& version,
                                  Deadline deadline);

  /// False if the blob is not there yet, or the URL has expired.
  bool download(const CacheHit& hit, const ByteRange& range, const PlacedSink& sink, const Pulse& pulse);

private:
  HttpReply call(const std::string& method, const nlohmann::json& message, Deadline deadline,
                 const Pulse& pulse = {});
  void refuse_if_not_from_the_service(const HttpReply& reply);
  bool put(HttpUrl url, const Source& body, HttpHeaders headers, const Pulse& pulse);
  bool transfer(const HttpRequest& request);

  CacheAccess access_;
  HttpSend send_;
  std::function<HttpSend()> connect_;
  Runtime runtime_;
  std::map<std::string, Instant> limited_until_;
  bool service_has_answered_ = false;
  int foreign_replies_ = 0;
};

}  // namespace holdfast
