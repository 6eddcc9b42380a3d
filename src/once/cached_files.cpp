#include "once/cached_files.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/retry.h"

namespace holdfast {

CachedFiles::CachedFiles(CacheClient& cache, CacheKey prefix, Wait wait, const Runtime& runtime)
    : cache_(&cache), prefix_(std::move(prefix)), wait_(std::move(wait)), runtime_(runtime) {}

void CachedFiles::find(const Pulse& pulse) {
  retry(runtime_, timeout, [&](Deadline /*unused*/) { look_until_found(*cache_, pulse); });
}

void CachedFiles::look_until_found(CacheClient& cache, const Pulse& pulse) {
  for (;; wait_out_absence(pulse)) {
    pulse();
    const auto hit =
        cache.look_up({prefix_.key}, prefix_.version, runtime_.clock.now() + longest_later_request);
    if (!hit) continue;
    hit_ = *hit;
    return;
  }
}

void CachedFiles::wait_out_absence(const Pulse& pulse) {
  const Instant now = runtime_.clock.now();
  if (!missing_since_) {
    missing_since_ = now;
    runtime_.log.info(
        fmt::format("The cache does not show the result's files. They are not in sight yet, or have been "
                    "evicted. Waiting for them for up to {}.",
                    format_duration(std::chrono::ceil<std::chrono::seconds>(wait_.lag_left))));
  }
  if (now >= *missing_since_ + wait_.lag_left) throw Error(wait_.if_gone);
  sleep_with_pulses(now + wait_.between_looks, pulse, runtime_.clock);
}

FetchRange CachedFiles::connect() const {
  return [files = *this, cache = cache_->another_connection()](const ByteRange& range, const PlacedSink& sink,
                                                               const Pulse& pulse) mutable {
    // A first refusal may only mean that the URL has expired, which needs no wait.
    for (bool is_first = true; !cache.download(files.hit_, range, sink, pulse); is_first = false) {
      if (!is_first) files.wait_out_absence(pulse);
      files.look_until_found(cache, pulse);
    }
    files.missing_since_.reset();
  };
}

}  // namespace holdfast
