// Whatever happens to a server or a connection, there is one holder or none.
#include <sys/stat.h>

#include "end-to-end/sql_engines.h"
#include "os/system.h"
#include "stores/sql/mysql_connection.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_faults, *needs_sql_servers())

BOOST_AUTO_TEST_CASE_TEMPLATE(a_restart_ends_a_classic_hold_and_not_a_queued_one, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  const LockClient queue(sql.database.url("protocol=queue"));
  Contender on_record(queue, {"deploy"});
  Contender on_session(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE((on_record.holds() && on_session.holds()));
  Contender waiter(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  waiter.signal(SIGSTOP);
  Engine::Server::shared().restart();
  BOOST_TEST(on_session.wait().exited(exit_lost));
  waiter.signal(SIGCONT);
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(sql.classic.finds_busy("deploy"));
  BOOST_TEST(waiter.finish().exited(0));
  BOOST_TEST(queue.finds_busy("deploy"));
  BOOST_TEST(on_record.finish().exited(0));
  BOOST_TEST(queue.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_cut_connection_stops_its_holder, Engine, SqlEngines) {
  RelayedLocks<Engine> sql;
  Contender holder(sql.relayed_classic, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  sql.relay.set(TcpRelay::Mode::cutting);
  const auto ended = holder.wait();
  BOOST_TEST(ended.exited(exit_lost));
  BOOST_TEST(mentions(ended.err, "connection was closed"));
  BOOST_TEST(sql.classic.gets_soon("deploy"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(behind_a_silent_network_the_command_ends_before_the_lease, Engine, SqlEngines) {
  RelayedLocks<Engine> sql;
  Contender holder(sql.relayed, {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  sql.relay.set(TcpRelay::Mode::silent);
  Contender next(sql.client, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  BOOST_TEST(next.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_wait_that_timed_out_although_granted_frees_the_lock, Engine, SqlEngines) {
  RelayedLocks<Engine> sql;
  Contender holder(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(sql.relayed_classic, {"--timeout=2s", "deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  waiter.signal(SIGSTOP);
  sql.relay.set(TcpRelay::Mode::holding_replies);
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST_REQUIRE(sql.has_waiters(0));
  BOOST_TEST(sql.classic.finds_busy("deploy"));
  waiter.signal(SIGCONT);
  BOOST_TEST(waiter.wait().exited(exit_busy));
  BOOST_TEST(!waiter.has_held());
  BOOST_TEST(sql.classic.gets_soon("deploy"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_frozen_waiter_loses_its_grant_and_queues_again, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender frozen(sql.classic, {short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  frozen.signal(SIGSTOP);
  BOOST_TEST(holder.finish().exited(0));
  Contender next(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  frozen.signal(SIGCONT);
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  BOOST_TEST(!frozen.has_held());
  BOOST_TEST(next.finish().exited(0));
  BOOST_TEST(frozen.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_killed_holders_session_lasts_until_its_command_is_gone, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Process holder =
      sql.classic.start({"run", "deploy", "--", "sh", "-c", "trap '' TERM; echo $$; exec sleep 60"});
  BOOST_TEST_REQUIRE(holder.prints("\n"));
  Contender next(sql.classic, {"--timeout=30s", "deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  holder.signal(SIGKILL);
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(std::stoi(holder.out())));
  BOOST_TEST(next.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(a_cut_tls_connection_does_not_spoil_the_next, RelayedLocks<OnMariadb>) {
  const auto connect = [](const TestDatabase& to) {
    return connect_to_mysql(read_mysql_settings(parse_store_url(to.url())), "the server",
                            real_clock().now() + patience);
  };
  // The fault shows only if a read has to wait, so the reply is made to come late.
  const Statement slow{"SELECT SLEEP(0.3) + 1"};
  const Deadline deadline = real_clock().now() + patience;
  auto cut = connect(database.through(relay.port()));
  BOOST_TEST(cut->run({"SHOW STATUS LIKE 'Ssl_cipher'"}, deadline).row().back() != "");
  cut->send({"SELECT SLEEP(30)"}, deadline);
  // A request that the relay has not read yet would turn its hang-up into a reset.
  BOOST_TEST_REQUIRE(eventually([&] {
    return database.query("SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'") ==
           "1";
  }));
  relay.set(TcpRelay::Mode::cutting);
  BOOST_CHECK_THROW(cut->receive(deadline), Error);
  cut.reset();
  BOOST_TEST(connect(database)->run(slow, deadline).is_true());
}

BOOST_FIXTURE_TEST_CASE(no_library_is_torn_down_under_a_login_that_is_stuck, SqlLocks<OnMariadb>) {
  // The CA file is a named pipe that nobody writes to, so the login hangs inside OpenSSL.
  const ScratchDir folder;
  const std::string authorities = folder.path() / "authorities";
  must_succeed(mkfifo(authorities.c_str(), S_IRUSR | S_IWUSR), "mkfifo");
  // With LD_DEBUG, the loader prints "calling fini" for each library that it shuts down.
  const LockClient stuck(database.url("ssl-ca=" + authorities), {{"LD_DEBUG", "files"}});
  const auto ended = stuck.call({"status", "deploy"});
  BOOST_TEST(ended.exited(exit_unreachable));
  BOOST_TEST(mentions(ended.err, "did not answer in time"));
  BOOST_TEST(!contains(ended.err, "calling fini"));
}

void expect_refusal_as_standby(const TestDatabase& database) {
  for (const char* protocol : {"", "protocol=classic", "protocol=queue"}) {
    const auto refused = LockClient(database.url(protocol)).try_lock("deploy");
    BOOST_TEST(refused.exited(exit_unusable));
    BOOST_TEST(mentions(refused.err, "primary"));
  }
}

BOOST_AUTO_TEST_CASE(a_standby_is_refused) {
  Postgres standby;
  const auto database = standby.new_database();
  standby.become_standby();
  expect_refusal_as_standby(database);
}

BOOST_FIXTURE_TEST_CASE(a_server_that_turns_read_only_stops_its_holder_and_is_refused, SqlLocks<OnMariadb>) {
  Contender holder(client, {"--lease=1h", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  database.query("SET GLOBAL read_only = 1");
  BOOST_TEST(holder.wait().exited(exit_lost));
  expect_refusal_as_standby(database);
  database.query("SET GLOBAL read_only = 0");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
