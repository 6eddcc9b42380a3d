#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "stores/reply_dates.h"
#include "stores/s3/etag_form.h"
#include "stores/s3/location.h"

namespace holdfast {

/// A text that one connection learns for all. Any task may use it.
class LearntText {
public:
  [[nodiscard]] std::optional<std::string> get() const {
    const std::lock_guard guard(mutex_);
    return text_;
  }

  /// Only the first text is kept. False if this is a later one.
  bool learn(const std::string& text) {
    const std::lock_guard guard(mutex_);
    if (text_) return false;
    text_ = text;
    return true;
  }

private:
  mutable std::mutex mutex_;
  std::optional<std::string> text_;
};

/// What the connections to one bucket have found out about it, so that nothing is paid for or said twice.
struct BucketFacts {
  BucketFacts(S3Location location, const Runtime& runtime)
      : given_location(std::move(location)), dates(given_location.bucket_root.origin(), runtime) {}

  const S3Location given_location;
  ReplyDates dates;
  EtagForm etag_form;
  /// Set if the bucket is not in the given region.
  LearntText region;
  LearntText expiry_notice;
};

}  // namespace holdfast
