#include "stores/bucket_under_test.h"

namespace holdfast::testing {

const StoreFixture s3_fixture(minio_kind("s3", "", can::everything));

}  // namespace holdfast::testing
