#pragma once

#include "github/cache_client.h"
#include "once/transfer/download.h"

namespace holdfast {

/// No finalized entry is assumed to stay out of sight for longer.
inline constexpr Duration longest_cache_lag = 5min;

/// A result's archive in the Actions cache, where one that is not in sight yet looks the same as one that has
/// been evicted.
class CachedFiles {
public:
  /// It is long enough for several rounds of the rate limit.
  static constexpr Duration timeout = 4min;

  struct Wait {
    /// How much longer the entry may stay out of sight.
    Duration lag_left;
    Duration between_looks;
    /// It is thrown after that.
    Error if_gone;
  };

  CachedFiles(CacheClient& cache, CacheKey prefix, Wait wait, const Runtime& runtime);

  /// Returns once the entry is in sight.
  void find(const Pulse& pulse);

  /// Its fetches look the entry up again if its URL has expired.
  [[nodiscard]] FetchRange connect() const;

private:
  void look_until_found(CacheClient& cache, const Pulse& pulse);
  void wait_out_absence(const Pulse& pulse);

  CacheClient* cache_;
  CacheKey prefix_;
  Wait wait_;
  Runtime runtime_;
  CacheHit hit_;
  std::optional<Instant> missing_since_;
};

}  // namespace holdfast
