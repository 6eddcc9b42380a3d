#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture postgres_queue_fixture({.name = "postgres_queue",
                                           .scheme = "postgresql",
                                           .abilities = can::everything,
                                           .programs = sql_programs({"initdb"}),
                                           .make = [] {
                                             return std::make_unique<SqlTableUnderTest>(
                                                 Postgres::shared().new_database().as("postgresql"));
                                           }});

}  // namespace
}  // namespace holdfast::testing
