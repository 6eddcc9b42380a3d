#include "stores/bucket_under_test.h"

namespace holdfast::testing {

const StoreFixture s3_both_fixture(minio_kind("s3_both", "&protocol=both", can::everything));

}  // namespace holdfast::testing
