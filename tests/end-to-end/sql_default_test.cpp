// The plain URL, which takes the record and the advisory lock.
#include <nlohmann/json.hpp>

#include "end-to-end/sql_engines.h"
#include "lock/lock_store.h"
#include "stores/schemes.h"
#include "support/kept_log.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(sql_default, *needs_sql_servers())

nlohmann::json shown_by(const LockClient& client, const Words& name = {}) {
  const Finished result = client.call(concat({"status", "--json"}, name));
  BOOST_TEST_REQUIRE(result.exited(0));
  return nlohmann::json::parse(result.out);
}

/// It ignores TERM, as a command that is tidying up does. It prints its process id.
Process start_stubborn_holder(const LockClient& client, const char* lease) {
  return client.start({"run", lease, "deploy", "--", "sh", "-c", "trap '' TERM; echo $$; exec sleep 100"});
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_cut_connection_lets_nobody_in_beside_the_command, Engine, SqlEngines) {
  for (const auto cut : {TcpRelay::Mode::cutting, TcpRelay::Mode::silent}) {
    RelayedLocks<Engine> sql;
    Process holder = start_stubborn_holder(sql.relayed, short_lease_option);
    BOOST_TEST_REQUIRE(holder.prints("\n"));
    sql.relay.set(cut);
    // After a silent cut, only the server knows that the session is over.
    sql.database.query(Engine::Server::end_advisory_sessions);
    Contender next(sql.client, {"deploy"});
    BOOST_TEST_REQUIRE(next.holds());
    BOOST_TEST(!process_alive(std::stoi(holder.out())));
    BOOST_TEST(next.finish().exited(0));
    sql.relay.set(TcpRelay::Mode::cutting);
    BOOST_TEST(holder.wait().exited(exit_lost));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_freeze_during_the_wait_for_the_advisory_lock_is_obeyed, Engine, SqlEngines) {
  SqlLocks<Engine> sql;
  Contender old_tool(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(old_tool.holds());
  Contender waiter(sql.client, {"--group=shop", "--sequence=2", "deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  BOOST_TEST(sql.client.call({"freeze", "deploy", "--reason=Incident"}).exited(0));
  BOOST_TEST(old_tool.finish().exited(0));
  BOOST_TEST_REQUIRE(waiter.logs("Incident"));
  BOOST_TEST(sql.classic.finds_free("deploy"));
  BOOST_TEST(sql.client.status("deploy")["groups"].empty());
  BOOST_TEST(sql.client.call({"unfreeze", "deploy"}).exited(0));
  BOOST_TEST(waiter.finish().exited(0));
  BOOST_TEST(sql.client.status("deploy")["groups"].at(0)["sequence"] == 2);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_closed_session_stops_its_holder_though_the_record_is_out_of_reach, Engine,
                              SqlEngines) {
  RelayedLocks<Engine> sql;
  Contender holder(sql.relayed, {"--lease=1h", "deploy"});
  const pid_t command = holder.command_pid();
  sql.relay.set(TcpRelay::Mode::cutting);
  BOOST_TEST(holder.logs("connection was closed"));
  BOOST_TEST(!process_alive(command));
  BOOST_TEST(sql.client.finds_busy("deploy"));
  sql.relay.set(TcpRelay::Mode::passing);
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(sql.client.finds_free("deploy"));
}

/// Its advisory session is its latest connection, because it starts third in the queue and so opens that
/// late.
template <typename Engine>
std::unique_ptr<Contender> start_holder_with_late_session(RelayedLocks<Engine>& sql) {
  const std::string key = sql.client.acquire({"deploy"});
  Process first = sql.client.start({"run", "deploy", "--", "true"});
  BOOST_TEST_REQUIRE(first.logs("place 1"));
  Process second = sql.client.start({"run", "deploy", "--", "true"});
  BOOST_TEST_REQUIRE(second.logs("place 2"));
  auto holder = std::make_unique<Contender>(sql.relayed, Words{"--lease=1h", "deploy"});
  BOOST_TEST_REQUIRE(holder->queues_at(3));
  BOOST_TEST_REQUIRE(eventually([&] { return sql.relay.connections() == 2; }));
  BOOST_TEST_REQUIRE(sql.client.call({"release", key}).exited(0));
  BOOST_TEST_REQUIRE(holder->holds());
  return holder;
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_session_that_only_the_server_still_has_is_ended, Engine, SqlEngines) {
  RelayedLocks<Engine> sql;
  const auto holder = start_holder_with_late_session(sql);
  sql.relay.strand_latest_connection(TcpRelay::Client::told);
  BOOST_TEST(holder->wait().exited(exit_lost));
  BOOST_TEST(sql.client.gets_soon("deploy"));
}

BOOST_FIXTURE_TEST_CASE(a_session_that_hangs_strands_neither_half, RelayedLocks<OnPostgres>) {
  const auto holder = start_holder_with_late_session(*this);
  relay.strand_latest_connection(TcpRelay::Client::not_told);
  const Finished ended = holder->finish();
  BOOST_TEST(ended.exited(0));
  BOOST_TEST(omits(ended.err, "warning"));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(run_is_busy_behind_acquire, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  for (const char* option : {"protocol=queue", ""}) {
    const std::string key = LockClient(sql.database.url(option)).acquire({"deploy"});
    BOOST_TEST(sql.client.finds_busy("deploy"));
    BOOST_TEST(sql.client.call({"release", key}).exited(0));
    BOOST_TEST(sql.client.finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(no_kind_of_hold_starts_beside_dblock, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Process dblock = sql.database.open_session();
  dblock.send(Engine::try_lock(foobar_key) + ";\n");
  BOOST_TEST_REQUIRE(dblock.prints("1"));
  for (const char* option : {"--shared", "--slots=2", "--pool=a,b"})
    BOOST_TEST(sql.client.call({"run", "-n", option, "foobar", "--", "true"}).exited(exit_busy));
  Process waiter = sql.client.start({"acquire", "foobar"});
  BOOST_TEST_REQUIRE(waiter.logs("session "));
  dblock.close_input();
  BOOST_TEST(waiter.wait().exited(0));
  BOOST_TEST(sql.client.finds_busy("foobar"));
}

BOOST_FIXTURE_TEST_CASE(slots_pools_and_shared_holds_keep_dblock_out, SqlLocks<OnPostgres>) {
  for (const char* option : {"--shared", "--slots=3", "--pool=a,b,c"}) {
    Contender first(client, {option, "foobar"});
    Contender second(client, {option, "foobar"});
    BOOST_TEST_REQUIRE((first.holds() && second.holds()));
    BOOST_TEST(client.call({"release", client.acquire({"-n", option, "foobar"})}).exited(0));
    BOOST_TEST(first.finish().exited(0));
    BOOST_TEST(database.query(OnPostgres::try_lock(foobar_key)) == "0");
    BOOST_TEST(second.finish().exited(0));
    BOOST_TEST(database.query(OnPostgres::try_lock(foobar_key)) == "1");
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(names_with_one_advisory_key_share_a_record, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.client, {"--advisory-key=-42", short_lease_option, "migrate"});
  BOOST_TEST(holder.key().starts_with("advisory-key=-42."));
  Contender waiter(sql.client, {"--advisory-key=-42", "seed"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  BOOST_TEST(sql.client.call({"acquire", "-n", "advisory-key=-42"}).exited(exit_busy));
  BOOST_TEST(shown_by(sql.client, {"advisory-key=-42"})["holders"].at(0)["fence"] == holder.fence());
  BOOST_TEST(sql.client.call({"unlock", "advisory-key=-42", "--force"}).exited(0));
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(status_shows_one_holder_once_to_every_role, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.client, {"--context=nightly", short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  const TestDatabase onlooker = sql.new_user("onlooker");
  sql.database.query(Engine::grant_table("SELECT, INSERT, UPDATE", onlooker));
  for (const LockClient& asking : {sql.client, LockClient(onlooker.url())}) {
    const auto all = shown_by(asking);
    BOOST_TEST_REQUIRE(all.size() == 1U);
    for (const auto& status : {all[0], shown_by(asking, {"deploy"})}) {
      BOOST_TEST_REQUIRE(status["holders"].size() == 1U);
      BOOST_TEST(status["holders"][0]["context"] == "nightly");
      BOOST_TEST(status["waiters"].empty());
    }
  }
  BOOST_TEST(LockClient(onlooker.url()).call({"unlock", "deploy", "--force"}).exited(0));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_who_waits_for_dblock_is_shown_as_a_waiter, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Process dblock = sql.database.open_session();
  dblock.send(Engine::try_lock(foobar_key) + ";\n");
  BOOST_TEST_REQUIRE(dblock.prints("1"));
  Contender waiter(sql.client, {"--context=patient", "foobar"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  for (const auto& status : {shown_by(sql.client).at(0), shown_by(sql.client, {"foobar"})}) {
    BOOST_TEST(status["holders"].size() == 1U);
    BOOST_TEST_REQUIRE(status["waiters"].size() == 1U);
    BOOST_TEST(status["waiters"][0]["context"] == "patient");
  }
  dblock.close_input();
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(an_eviction_just_before_a_renewal_is_due_still_gives_its_reason, Engine,
                              SqlEngines) {
  RelayedLocks<Engine> sql;
  sql.relay.set(Link{.round_trip = 20ms});
  KeptLog log;
  LockStore store(open_store_parts(sql.relayed.store_url(), {}, log.runtime), log.runtime);
  const auto lock = store.new_lock({"deploy"}, {});
  BOOST_TEST_REQUIRE(
      std::holds_alternative<Held>(lock->take({.ttl = 1min}, Deadline::for_each_request(30s))));
  BOOST_TEST(sql.client.call({"unlock", "deploy", "--force", "--now", "--reason=hung"}).exited(0));
  BOOST_TEST_REQUIRE(eventually([&] { return any_set(lock->wakeups()); }));
  const Instant renewal_due = log.runtime.clock.now();
  BOOST_TEST(mentions(lock->check(renewal_due).value().reason, "hung"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(unlock_frees_a_classic_holder_and_spares_its_waiter, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.classic, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST(mentions(sql.client.call({"status", "deploy"}).out, "is held"));
  Contender waiter(sql.client, {"--context=patient", "deploy"});
  BOOST_TEST_REQUIRE(sql.has_waiters(1));
  const Finished unlocked = sql.client.call({"unlock", "deploy", "--force", "--now"});
  BOOST_TEST(unlocked.exited(0));
  BOOST_TEST(omits(unlocked.err, "patient"));
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_key_frees_both_halves_of_a_frozen_holder, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  Contender holder(sql.client, {"--lease=1h", "deploy"});
  const std::string key = holder.key();
  holder.signal(SIGSTOP);
  BOOST_TEST(mentions(sql.client.call({"release", "--now", key}).err, "Released"));
  BOOST_TEST(sql.client.gets_soon("deploy"));
  holder.signal(SIGCONT);
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(waiters_that_have_every_connection_make_room_for_the_next_holder, Engine,
                              SqlEngines) {
  const SqlLocks<Engine> sql;
  const TestDatabase limited = sql.new_user("limited");
  const std::string key = sql.client.acquire({"deploy"});
  sql.database.query(Engine::grant_table("SELECT, INSERT, UPDATE", limited));
  sql.database.query(Engine::limit_connections(2, limited));
  const LockClient client(limited.url());
  Process first = client.start({"run", "deploy", "--", "true"});
  BOOST_TEST_REQUIRE(first.logs("place 1"));
  Process second = client.start({"run", "deploy", "--", "true"});
  BOOST_TEST_REQUIRE(second.logs("place 2"));
  BOOST_TEST(sql.client.call({"release", key}).exited(0));
  BOOST_TEST(first.wait().exited(0));
  BOOST_TEST(second.wait().exited(0));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(classic_refuses_a_feature_with_advice_that_splits_nobody, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  for (const Words& call : {Words{"acquire", "deploy"}, Words{"run", "--slots=2", "deploy", "--", "true"}}) {
    const Finished refused = sql.classic.call(call);
    BOOST_TEST(refused.exited(exit_usage));
    BOOST_TEST(mentions(refused.err, "Leave protocol=classic out"));
    BOOST_TEST(omits(refused.err, "protocol=queue"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
