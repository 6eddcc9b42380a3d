#include "stores/conformance.h"

namespace holdfast::testing {

const DistantFixture git_at_80ms_fixture("git");

}  // namespace holdfast::testing
