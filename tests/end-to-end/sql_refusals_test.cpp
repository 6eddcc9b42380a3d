// Where the plain URL cannot work, the error ends with the one line that fixes it.
#include "end-to-end/sql_engines.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_refusals, *needs_sql_servers())

std::string fix_in(const Finished& refusal) { return trim(split(refusal.err, '\n').back()); }

/// `role` is refused, holds nothing, and can take the lock once an administrator has pasted the line.
template <typename Engine>
void expect_a_line_that_fixes_it(const TestDatabase& role, const std::string& options = "") {
  const LockClient client(role.url(options));
  const Finished refused = client.call({"run", "foobar", "--", "echo", "ran"});
  BOOST_TEST_REQUIRE(refused.exited(exit_denied));
  BOOST_TEST(refused.out.empty());
  BOOST_TEST(omits(refused.err, "warning"));
  BOOST_TEST(mentions(refused.err, "protocol=classic"));
  BOOST_TEST(role.query(Engine::try_lock(foobar_key)) == "1");
  BOOST_TEST(LockClient(role.url("protocol=classic")).gets_soon("foobar"));

  role.query(fix_in(refused).substr(0, fix_in(refused).size() - 1));
  BOOST_TEST(client.finds_free("foobar"));
  BOOST_TEST(client.call({"check", "--create"}).exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_role_that_cannot_create_the_table, Engine, SqlEngines) {
  expect_a_line_that_fixes_it<Engine>(SqlLocks<Engine>().new_user("Odd-Name"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_role_that_cannot_use_another_roles_table, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  BOOST_TEST(sql.client.finds_free("other"));
  expect_a_line_that_fixes_it<Engine>(sql.new_user("stranger"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_role_that_could_take_a_new_lock_but_not_release_it, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  BOOST_TEST(sql.client.call({"check", "--create"}).exited(0));
  const TestDatabase inserter = sql.new_user("inserter");
  sql.database.query(Engine::grant_table("SELECT, INSERT", inserter));
  expect_a_line_that_fixes_it<Engine>(inserter);
}

BOOST_FIXTURE_TEST_CASE(a_role_that_cannot_see_into_the_schema, SqlLocks<OnPostgres>) {
  database.query("CREATE SCHEMA private");
  expect_a_line_that_fixes_it<OnPostgres>(new_user("outsider"), "table=private.locks");
}

BOOST_FIXTURE_TEST_CASE(a_url_with_no_database_is_told_to_name_one, SqlLocks<OnMariadb>) {
  TestDatabase nowhere = database;
  nowhere.name.clear();
  const Finished refused = LockClient(nowhere.url()).try_lock("deploy");
  BOOST_TEST(refused.exited(exit_unusable));
  BOOST_TEST(mentions(refused.err, "/DATABASE"));
  BOOST_TEST(LockClient(nowhere.url("protocol=classic")).finds_free("deploy"));
}

BOOST_FIXTURE_TEST_CASE(a_pooler_in_transaction_mode_is_refused_without_a_wait, SqlLocks<OnPostgres>) {
  const PgBouncer pooler(database, "transaction");
  const TestDatabase pooled = database.through(pooler.port());
  Contender holder(client, {"busy"});
  BOOST_TEST_REQUIRE(holder.holds());
  std::string fix;
  for (const char* name : {"busy", "free"}) {
    const Finished refused = LockClient(pooled.url()).call({"run", name, "--", "true"});
    BOOST_TEST(refused.exited(exit_unusable));
    fix = fix_in(refused);
  }
  BOOST_TEST(client.finds_free("free"));
  BOOST_TEST(omits(client.call({"status", "busy"}).out, "wait"));

  const LockClient fixed(pooled.url(fix));
  BOOST_TEST(fixed.finds_busy("busy"));
  BOOST_TEST(holder.finish().exited(0));
  Contender next(fixed, {"busy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(client.finds_busy("busy"));
  BOOST_TEST(next.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
