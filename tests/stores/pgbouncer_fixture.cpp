#include "stores/sql_store_under_test.h"

namespace holdfast::testing {
namespace {

class PooledTableUnderTest : public SqlTableUnderTest {
public:
  PooledTableUnderTest() : SqlTableUnderTest(Postgres::shared().new_database()) {
    database_.port = pooler_.port();
  }

private:
  PgBouncer pooler_{database_, "transaction"};
};

const StoreFixture pgbouncer_fixture({.name = "pgbouncer",
                                      .scheme = "postgres",
                                      .abilities = can::everything,
                                      .programs = sql_programs({"initdb", "pgbouncer"}),
                                      .make = make_store<PooledTableUnderTest>});

}  // namespace
}  // namespace holdfast::testing
