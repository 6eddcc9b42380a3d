// Servers that have few connections, and logins that expire during a wait.
#include <nlohmann/json.hpp>

#include <list>

#include "end-to-end/sql_engines.h"
#include "support/turns.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_connections, *needs_sql_servers())

/// A lock that is reserved, and a user of its own who waits for it.
template <typename Engine>
struct ReservedLock : SqlLocks<Engine> {
  explicit ReservedLock(const std::string& user_name) : user(this->new_user(user_name)) {
    this->database.query(Engine::grant_table("SELECT, INSERT, UPDATE", user));
  }

  void add_waiters(const LockClient& of_user, int count) {
    for (int added = 0; added < count; ++added)
      waiters.emplace_back(of_user.command({"run", "--timeout-poll=1s", "foobar", "--", "true"}),
                           ProcessOptions{.env = of_user.env()});
  }

  [[nodiscard]] bool all_are_queued() const {
    return eventually([&] {
      const Finished status = this->client.call({"status", "--json", "foobar"});
      return nlohmann::json::parse(status.out)["waiters"].size() == waiters.size();
    });
  }

  [[nodiscard]] bool has_at_most(int connections) const {
    return eventually(
        [&] { return std::stoi(this->database.query(Engine::count_connections(user))) <= connections; });
  }

  void release() const { BOOST_TEST(this->client.call({"release", key}).exited(0)); }

  void expect_all_to_get_their_turn() {
    release();
    for (Process& waiter : waiters) BOOST_TEST(waiter.wait().exited(0));
  }

  std::string key = this->client.acquire({"foobar"});
  TestDatabase user;
  std::list<Process> waiters;
};

BOOST_AUTO_TEST_CASE_TEMPLATE(more_waiters_than_connections_all_queue_and_leave_room, Engine, SqlEngines) {
  for (const std::string protocol : {"both", "queue"}) {
    ReservedLock<Engine> sql("crowd_on_" + protocol);
    sql.database.query(Engine::limit_connections(12, sql.user));
    const LockClient crowd(sql.user.url("protocol=" + protocol));
    sql.add_waiters(crowd, 15);
    BOOST_TEST_REQUIRE(sql.all_are_queued());
    BOOST_TEST(sql.has_at_most(8));
    BOOST_TEST(crowd.call({"status", "foobar"}).exited(0));
    sql.expect_all_to_get_their_turn();
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_waiter_for_several_names_keeps_one_connection_on_a_crowded_server, Engine,
                              SqlEngines) {
  const ReservedLock<Engine> sql("many_names");
  sql.database.query(Engine::limit_connections(3, sql.user));
  Contender waiter(LockClient(sql.user.url()), {"foobar", "second", "third"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  BOOST_TEST(sql.has_at_most(1));
  // That is one for the records, and one for each name.
  sql.database.query(Engine::limit_connections(4, sql.user));
  sql.release();
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_connection_is_enough_for_both_halves, Engine, SqlEngines) {
  const ReservedLock<Engine> sql("frugal");
  sql.release();
  sql.database.query(Engine::limit_connections(1, sql.user));
  Contender holder(LockClient(sql.user.url()), {"foobar"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(sql.database.query(Engine::try_lock(foobar_key)) == "0");
  BOOST_TEST(sql.client.call({"unlock", "foobar", "--force"}).exited(0));
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(sql.client.finds_free("foobar"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(names_that_share_a_connection_are_renewed_in_turn, Engine, SqlEngines) {
  const ReservedLock<Engine> sql("thrifty");
  sql.release();
  sql.database.query(Engine::limit_connections(2, sql.user));
  const LockClient client(sql.user.url());
  BOOST_TEST(client.call({"run", short_lease_option, "foobar", "second", "--", "sleep", "3"}).exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_waiter_whose_login_has_expired_takes_both_halves, Engine, SqlEngines) {
  ReservedLock<Engine> sql("expired");
  sql.add_waiters(sql.client, 2);
  BOOST_TEST_REQUIRE(sql.all_are_queued());
  Contender waiter(LockClient(sql.user.url()), {short_lease_option, "foobar"});
  BOOST_TEST_REQUIRE(waiter.queues_at(3));
  BOOST_TEST_REQUIRE(sql.has_at_most(1));
  sql.database.query(Engine::set_password("another", sql.user));
  // It is frozen so that dblock can get in between.
  waiter.signal(SIGSTOP);
  sql.expect_all_to_get_their_turn();
  Process dblock = sql.database.open_session();
  dblock.send(Engine::try_lock(foobar_key) + ";\n");
  BOOST_TEST_REQUIRE(dblock.prints("1"));
  waiter.signal(SIGCONT);
  BOOST_TEST_REQUIRE(waiter.logs("session "));
  BOOST_TEST(!waiter.has_held());
  dblock.close_input();

  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(sql.client.call({"run", "--timeout=5s", "foobar", "--", "true"}).exited(exit_busy));
  BOOST_TEST(sql.database.query(Engine::try_lock(foobar_key)) == "0");
  const Finished ended = waiter.finish();
  BOOST_TEST(ended.exited(0));
  BOOST_TEST(omits(ended.err, "warning"));
  BOOST_TEST(sql.client.finds_free("foobar"));
}

/// The user's one waiter is far from the head on a crowded server, and can never log in again.
template <typename Engine>
void expect_to_keep_its_connection(ReservedLock<Engine>& sql, const LockClient& of_user) {
  sql.database.query(Engine::limit_connections(1, sql.user));
  sql.add_waiters(sql.client, 8);
  BOOST_TEST_REQUIRE(sql.all_are_queued());
  sql.add_waiters(of_user, 1);
  BOOST_TEST_REQUIRE(sql.waiters.back().logs("place 9"));
  sql.database.query(Engine::set_password("another", sql.user));
  sql.expect_all_to_get_their_turn();
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_waiter_that_logged_in_with_a_token_keeps_its_connection, Engine, SqlEngines) {
  ReservedLock<Engine> sql("with_token");
  const std::string token = "db:5432/?Action=connect&DBUser=with_token&X-Amz-Expires=900&X-Amz-Signature=0f";
  sql.database.query(Engine::set_password(token, sql.user));
  const auto url =
      fmt::format("{}://with_token@127.0.0.1:{}/{}", sql.user.scheme, sql.user.port, sql.user.name);
  expect_to_keep_its_connection(sql, LockClient(url, {{Engine::password_variable, token}}));
}

BOOST_AUTO_TEST_CASE(a_waiter_whose_role_is_about_to_expire_keeps_its_connection) {
  ReservedLock<OnPostgres> sql("short_lived");
  sql.database.query("ALTER ROLE short_lived VALID UNTIL 'tomorrow'");
  expect_to_keep_its_connection(sql, LockClient(sql.user.url()));
}

BOOST_FIXTURE_TEST_CASE(a_classic_waiter_whose_login_has_expired_makes_way_and_waits_on,
                        SqlLocks<OnPostgres>) {
  const TestDatabase user = new_user("expired_classic");
  Contender holder(classic, {"migrate"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(LockClient(user.url("protocol=classic")), {"migrate"});
  BOOST_TEST_REQUIRE(has_waiters(1));
  database.query(OnPostgres::set_password("another", user));
  database.query("CREATE TABLE things (id int); CREATE INDEX CONCURRENTLY ON things (id)");
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(callers_that_arrive_together_at_a_free_lock_take_turns, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  BOOST_TEST(sql.client.finds_free("deploy"));
  // The distance makes them all read the record before any has written it.
  const TcpRelay relay(sql.database.port, Link{.round_trip = 100ms});
  const LockClient far(sql.database.through(relay.port()).url());
  Turns turns;
  for (int added = 0; added < 3; ++added) turns.add(far, {"--timeout-poll=1s", "deploy"});
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(sql.client.finds_free("deploy"));
}

BOOST_FIXTURE_TEST_CASE(a_session_that_was_ended_while_it_stood_by_is_replaced, SqlLocks<OnPostgres>) {
  const std::string key = client.acquire({"foobar"});
  Contender waiter(client, {"foobar"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  const std::string standing_by =
      " FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'holdfast %'";
  BOOST_TEST_REQUIRE(eventually([&] { return database.query("SELECT count(*)" + standing_by) == "1"; }));
  waiter.signal(SIGSTOP);
  database.query("SELECT pg_terminate_backend(pid, 30000)" + standing_by);
  BOOST_TEST(client.call({"release", key}).exited(0));
  waiter.signal(SIGCONT);
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(database.query(OnPostgres::try_lock(foobar_key)) == "0");
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
