#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

const StoreFixture mysql_fixture({.name = "mysql",
                                  .scheme = "mysql",
                                  .abilities = can::everything,
                                  .programs = sql_programs({"mariadbd"}),
                                  .make = [] {
                                    return std::make_unique<AdvisoryLocksUnderTest>(
                                        Mariadb::shared().new_database(), "", Mariadb::end_advisory_sessions);
                                  }});

}  // namespace
}  // namespace holdfast::testing
