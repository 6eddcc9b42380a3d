#pragma once

#include "stores/conformance.h"
#include "support/minio.h"

namespace holdfast::testing {

class BucketUnderTest : public StoreUnderTest {
public:
  explicit BucketUnderTest(std::string options) : options_(std::move(options)) {}

  LockClient client() const override { return LockClient(bucket_.store_url() + options_); }

private:
  TestBucket bucket_ = Minio::shared().new_bucket();
  std::string options_;
};

/// `options` are added to the store's URL.
inline StoreKind minio_kind(const std::string& name, const std::string& options, Abilities abilities) {
  return {.name = name, .scheme = "s3", .abilities = abilities, .programs = {"minio"}, .make = [options] {
            return std::make_unique<BucketUnderTest>(options);
          }};
}

}  // namespace holdfast::testing
