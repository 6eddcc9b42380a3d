#include "stores/table_under_test.h"

namespace holdfast::testing {

const StoreFixture dynamodb_queue_fixture(dynamodb_kind("queue", can::everything));

}  // namespace holdfast::testing
