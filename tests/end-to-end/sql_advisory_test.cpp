// Advisory locks, beside dblock and among themselves.
#include <nlohmann/json.hpp>

#include "end-to-end/sql_engines.h"
#include "support/turns.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_advisory, *needs_sql_servers())

BOOST_AUTO_TEST_CASE_TEMPLATE(dblock_and_holdfast_exclude_each_other, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Process dblock = sql.database.open_session();
  dblock.send(Engine::try_lock(foobar_key) + ";\n");
  BOOST_TEST_REQUIRE(dblock.prints("1"));
  BOOST_TEST(sql.client.finds_busy("foobar"));
  Contender holder(sql.client, {"foobar"});
  BOOST_TEST_REQUIRE(holder.logs("session "));
  dblock.close_input();
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(sql.database.query(Engine::try_lock(foobar_key)) == "0");
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(sql.database.query(Engine::try_lock(foobar_key)) == "1");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_advisory_key_takes_the_place_of_the_names, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  for (const std::string key : {"-9223372036854775807", "72707369"}) {
    Contender holder(sql.client, {"--advisory-key=" + key, "migrate"});
    BOOST_TEST_REQUIRE(holder.holds());
    BOOST_TEST(sql.database.query(Engine::try_lock(key)) == "0");
    BOOST_TEST(sql.client.finds_free("migrate"));
    BOOST_TEST(mentions(sql.client.call({"status", "--json", "advisory-key=" + key}).out, "context"));
    BOOST_TEST(holder.finish().exited(0));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(waiters_stay_in_the_servers_queue_past_the_roles_timeouts, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  sql.database.query(Engine::limit_statements);
  Contender holder(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Turns turns;
  for (int place = 1; place <= 3; ++place) {
    turns.add(sql.classic, {"deploy"});
    BOOST_TEST_REQUIRE(sql.has_waiters(place));
  }
  const auto outlasting = sql.classic.call({"run", "-v", "-w", "2", "deploy", "--", "true"});
  BOOST_TEST(outlasting.exited(exit_busy));
  BOOST_TEST(omits(outlasting.err, "Trying again"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.went_in_the_order_added());
  sql.database.query(Engine::lift_limits);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_key_cannot_release_a_live_hold_and_says_what_can, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.classic, {"deploy"});
  const auto refused = sql.classic.call({"release", holder.key()});
  BOOST_TEST(refused.exited(exit_usage));
  BOOST_TEST(mentions(refused.err, "--force"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(eventually([&] { return sql.classic.call({"release", holder.key()}).exit_code == 0; }));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(both_excludes_classic_and_queue_callers, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.client, {"deploy"});
  BOOST_TEST(holder.fence() > 0);
  BOOST_TEST(sql.classic.finds_busy("deploy"));
  BOOST_TEST(LockClient(sql.database.url("protocol=queue")).finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(names_with_one_key_are_refused_together, SqlLocks<OnPostgres>) {
  const auto refused = client.call({"run", "costarring", "liquid", "--", "true"});
  BOOST_TEST(refused.exited(exit_usage));
  BOOST_TEST(mentions(refused.err, "same advisory key"));
  BOOST_TEST(client.call({"run", "liquid", "solid", "liquid", "--", "true"}).exited(0));
}

BOOST_FIXTURE_TEST_CASE(shared_holders_coexist_and_are_named_to_a_waiter, SqlLocks<OnPostgres>) {
  Contender first(classic, {"--shared", "--context=it's */ größe?", "deploy"});
  Contender second(classic, {"--shared", "deploy"});
  BOOST_TEST_REQUIRE((first.holds() && second.holds()));
  Contender writer(classic, {"deploy"});
  BOOST_TEST(writer.logs("it's */ größe?"));
  BOOST_TEST_REQUIRE(has_waiters(1));
  const auto all = nlohmann::json::parse(classic.call({"status", "--json"}).out);
  BOOST_TEST(all.at(0)["name"] == "deploy");
  BOOST_TEST(all[0]["holders"].size() == 2U);
  BOOST_TEST(all[0]["waiters"].size() == 1U);
  BOOST_TEST(first.finish().exited(0));
  BOOST_TEST(!writer.has_held());
  BOOST_TEST(second.finish().exited(0));
  BOOST_TEST(writer.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(a_waiter_makes_way_for_an_index_that_is_built_concurrently, SqlLocks<OnPostgres>) {
  Contender holder(classic, {"migrate"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(classic, {"migrate"});
  BOOST_TEST_REQUIRE(has_waiters(1));
  database.query("CREATE TABLE things (id int); CREATE INDEX CONCURRENTLY ON things (id)");
  BOOST_TEST(waiter.logs("Joining the queue again"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(only_a_pooler_in_session_mode_is_accepted, SqlLocks<OnPostgres>) {
  for (const char* mode : {"transaction", "statement"}) {
    const PgBouncer pooler(database, mode);
    const auto refused = LockClient(database.through(pooler.port()).url()).try_lock("deploy");
    BOOST_TEST(refused.exited(exit_unusable));
    BOOST_TEST(mentions(refused.err, "protocol=queue"));
    BOOST_TEST(client.finds_free("deploy"));
  }
  const PgBouncer pooler(database, "session");
  const LockClient pooled(database.through(pooler.port()).url());
  Contender holder(pooled, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(pooled.finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
