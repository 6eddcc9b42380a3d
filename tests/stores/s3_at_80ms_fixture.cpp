#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture s3_at_80ms_fixture("s3");

}  // namespace holdfast::testing
