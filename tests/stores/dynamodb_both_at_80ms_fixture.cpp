#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture dynamodb_both_at_80ms_fixture("dynamodb_both");

}  // namespace holdfast::testing
