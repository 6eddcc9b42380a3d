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
  /// The most that every version of the blob service takes in one request.
  static constexpr std::uint64_t largest_block = std::uint64_t{100} << 20;

  CacheClient(CacheAccess access, HttpSend send, const Runtime& runtime)
      : access_(std::move(access)), send_(std::move(send)), runtime_(runtime) {}

  /// Atomic within a git ref. Gives the signed URL to upload to, or nothing if the key was reserved before.
  std::optional<HttpUrl> reserve(const CacheKey& key, Deadline deadline);

  /// False if the URL is refused, as it is after an hour.
  bool upload(const HttpUrl& signed_url, const Source& source, const Pulse& pulse,
              std::uint64_t block_bytes = largest_block);

  /// False if it is refused, which also happens for a moment after a good upload.
  bool finalize(const CacheKey& key, std::uint64_t size, Deadline deadline);

  /// The newest entry that starts with the first of `prefixes` that has any. Lookups lag and can go
  /// backwards, so a miss proves nothing.
  std::optional<CacheHit> look_up(const std::vector<std::string>& prefixes, const std::string& version,
                                  Deadline deadline);

  /// False if the blob is not there yet, or the URL has expired.
  bool download(const CacheHit& hit, const Sink& sink, const Pulse& pulse);

private:
  HttpReply call(const std::string& method, const nlohmann::json& message, Deadline deadline);
  bool transfer(const HttpRequest& request);

  CacheAccess access_;
  HttpSend send_;
  Runtime runtime_;
  std::map<std::string, Instant> limited_until_;
};

}  // namespace holdfast
