#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture postgres_classic_fixture({.name = "postgres_classic",
                                             .scheme = "postgres",
                                             .abilities = can::share,
                                             .programs = sql_programs({"initdb"}),
                                             .make = [] {
                                               return std::make_unique<AdvisoryLocksUnderTest>(
                                                   Postgres::shared().new_database(), "protocol=classic",
                                                   Postgres::end_advisory_sessions);
                                             }});

}  // namespace
}  // namespace holdfast::testing
