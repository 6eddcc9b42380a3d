#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture postgres_fixture(
    {.name = "postgres",
     .scheme = "postgres",
     .abilities = can::share | can::once,
     .programs = sql_programs({"initdb"}),
     .make = [] {
       return std::make_unique<AdvisoryLocksUnderTest>(
           Postgres::shared().new_database(),
           "SELECT pg_terminate_backend(pid, 30000) FROM pg_locks WHERE locktype = 'advisory'");
     }});

}  // namespace
}  // namespace holdfast::testing
