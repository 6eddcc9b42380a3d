// Plays aws-s3-lock-action by its documented requests, on the lock "deploy".
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "support/test_bucket.h"

namespace holdfast::testing {

class OldAction {
public:
  /// Its clock is `skew` ahead.
  explicit OldAction(const TestBucket& bucket, std::chrono::milliseconds skew = {})
      : bucket_(bucket), skew_(skew) {}

  /// Gives the key if it holds the lock. Throws where the Action would crash.
  std::optional<std::string> try_lock(std::chrono::milliseconds expires = std::chrono::minutes(15)) const;

  /// The two halves of that, for a request that is late.
  std::string new_key(std::chrono::milliseconds expires = std::chrono::minutes(15)) const;
  bool wins_with(const std::string& key) const;

private:
  long long now() const;

  const TestBucket& bucket_;
  std::chrono::milliseconds skew_;
};

}  // namespace holdfast::testing
