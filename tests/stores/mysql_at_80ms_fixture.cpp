#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture mysql_at_80ms_fixture("mysql");

}  // namespace holdfast::testing
