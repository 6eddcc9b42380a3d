#include "stores/table_under_test.h"

namespace holdfast::testing {

const StoreFixture dynamodb_classic_fixture(dynamodb_kind("classic", can::acquire | can::once));

}  // namespace holdfast::testing
