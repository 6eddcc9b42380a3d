#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture mysql_queue_fixture({.name = "mysql_queue",
                                        .scheme = "mariadb",
                                        .abilities = can::everything,
                                        .programs = sql_programs({"mariadbd"}),
                                        .make = [] {
                                          return std::make_unique<SqlTableUnderTest>(
                                              Mariadb::shared().new_database().as("mariadb"));
                                        }});

}  // namespace
}  // namespace holdfast::testing
