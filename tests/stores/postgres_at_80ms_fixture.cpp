#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture postgres_at_80ms_fixture("postgres");

}  // namespace holdfast::testing
