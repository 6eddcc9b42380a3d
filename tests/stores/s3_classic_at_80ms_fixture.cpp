#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture s3_classic_at_80ms_fixture("s3_classic");

}  // namespace holdfast::testing
