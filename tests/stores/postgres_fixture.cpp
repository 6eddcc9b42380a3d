#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture postgres_fixture({.name = "postgres",
                                     .scheme = "postgres",
                                     .abilities = can::everything,
                                     .programs = sql_programs({"initdb"}),
                                     .make = [] {
                                       return std::make_unique<AdvisoryLocksUnderTest>(
                                           Postgres::shared().new_database(), "",
                                           Postgres::end_advisory_sessions);
                                     }});

}  // namespace
}  // namespace holdfast::testing
