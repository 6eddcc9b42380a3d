#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture mysql_classic_fixture({.name = "mysql_classic",
                                          .scheme = "mysql",
                                          .abilities = can::lock,
                                          .programs = sql_programs({"mariadbd"}),
                                          .make = [] {
                                            return std::make_unique<AdvisoryLocksUnderTest>(
                                                Mariadb::shared().new_database(), "protocol=classic",
                                                Mariadb::end_advisory_sessions);
                                          }});

}  // namespace
}  // namespace holdfast::testing
