#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture dynamodb_queue_at_80ms_fixture("dynamodb_queue");

}  // namespace holdfast::testing
