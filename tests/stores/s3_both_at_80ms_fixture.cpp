#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture s3_both_at_80ms_fixture("s3_both");

}  // namespace holdfast::testing
