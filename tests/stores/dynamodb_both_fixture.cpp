#include "stores/table_under_test.h"

namespace holdfast::testing {

const StoreFixture dynamodb_both_fixture(dynamodb_kind("both",
                                                       can::queue | can::fence | can::acquire | can::once));

}  // namespace holdfast::testing
