#include "stores/conformance.h"
#include "support/minio.h"

namespace holdfast::testing {
namespace {

class BucketUnderTest : public StoreUnderTest {
public:
  LockClient client() const override { return LockClient(bucket_.store_url()); }

private:
  TestBucket bucket_ = Minio::shared().new_bucket();
};

const StoreFixture s3_fixture({.name = "s3",
                               .scheme = "s3",
                               .abilities = can::everything,
                               .programs = {"minio"},
                               .make = make_store<BucketUnderTest>});

}  // namespace
}  // namespace holdfast::testing
