#include "stores/bucket_under_test.h"

namespace holdfast::testing {

const StoreFixture s3_classic_fixture(minio_kind("s3_classic", "&protocol=classic",
                                                 can::acquire | can::once));

}  // namespace holdfast::testing
