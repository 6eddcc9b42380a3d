// Reaching a SQL server, and its table of records.
#include <fmt/core.h>

#include "end-to-end/descriptor_list.h"
#include "end-to-end/sql_engines.h"
#include "lock/listing.h"
#include "os/system.h"
#include "stores/schemes.h"
#include "support/kept_log.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(sql_access, KeptLog, *needs_sql_servers())

Instant in_good_time() { return real_clock().now() + patience; }

BOOST_AUTO_TEST_CASE_TEMPLATE(no_outcome_shows_the_password, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  const std::string url = sql.database.url("protocol=queue");
  const std::string bare = replaced(url, std::string(":") + sql_password_in_url, "");
  const auto with_password = [&](const char* typed) { return replaced(url, sql_password_in_url, typed); };
  const std::vector<std::tuple<std::string, int, std::string>> outcomes{
      {url, 0, "Acquired"},
      {bare + "&password=" + sql_password_in_url, 0, "Acquired"},
      {bare, exit_denied, Engine::password_variable},
      {with_password("hunter2-wrong"), exit_denied, "password"},
      {with_password("hunter2@hunter2"), exit_usage, "%40"},
      {with_password("hunter2#hunter2"), exit_usage, "%23"},
      {with_password("12/hunter2"), exit_usage, "%2F"},
      {with_password("12?hunter2=x"), exit_usage, "%3F"},
      {sql.database.scheme + "://locker:hunter2/locks", exit_usage, "port"},
      {url + "&sslmdoe=require", exit_usage, "sslmdoe"},
      {url + "&table=a;b", exit_usage, "plain name"}};
  for (const auto& [store, code, words] : outcomes) {
    BOOST_TEST_CONTEXT(store) {
      const auto result = LockClient(store).call({"run", "-v", "deploy", "--", "true"});
      BOOST_TEST(result.exited(code));
      BOOST_TEST(mentions(result.err, words));
      BOOST_TEST(omits(result.err, "hunter2"));
    }
  }
  BOOST_TEST(LockClient(bare, {{Engine::password_variable, sql_password}}).finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_server_that_says_nothing_is_given_up_on, Engine, SqlEngines) {
  const ReservedPort mute;
  const OpenFd listener(mute.listen());
  const StoreParts parts =
      open_store_parts(SqlLocks<Engine>().database.through(mute.number()).url(), {}, runtime);
  BOOST_CHECK_EXCEPTION(parts.classic->look_at("deploy", {}, real_clock().now() + 200ms), Error,
                        [](const Error& error) { return error.fault() == Fault::unreachable; });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_command_inherits_no_socket_and_no_ignored_signal, Engine, SqlEngines) {
  const Words report{"sh", "-c", "grep SigIgn /proc/$$/status; " + list_descriptors()};
  BOOST_TEST(SqlLocks<Engine>().client.call(concat({"run", "deploy", "--"}, report)).out ==
             run_process(report).out);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_row_changes_only_from_the_version_that_was_seen, Engine, SqlEngines) {
  const SqlLocks<Engine> sql;
  const auto records = open_store_parts(sql.database.url("table=mine"), {}, runtime).records;
  const RecordId id{RecordKind::lock, "it's \\ 锁?"};
  BOOST_TEST(!records->read(id, {}, in_good_time()).bytes);
  Listing listing(runtime);
  records->for_each(id.kind, listing, [](const Snapshot&) { BOOST_ERROR("there is no record"); });
  BOOST_TEST(sql.database.query("SELECT count(*) FROM information_schema.tables WHERE table_name = 'mine'") ==
             "0");

  const auto write = [&](const std::string& bytes, const Version& seen) {
    return records->write(id, bytes, seen, in_good_time());
  };
  const Version first = write("1", {}).version;
  const std::string largest(records->capacity(), '\\');
  BOOST_TEST((write("2", {}).outcome == WriteOutcome::conflict));
  BOOST_TEST((write(largest, first).outcome == WriteOutcome::applied));
  BOOST_TEST((write("3", first).outcome == WriteOutcome::conflict));
  const Snapshot seen = records->read(id, {}, in_good_time());
  BOOST_TEST((seen.bytes == largest));
  BOOST_TEST((records->read(id, seen, in_good_time()).bytes == largest));
  BOOST_TEST(!records->read({RecordKind::result, id.name}, {}, in_good_time()).bytes);
  sql.database.query("DELETE FROM mine");
  BOOST_TEST((write("4", seen.version).outcome == WriteOutcome::conflict));
  BOOST_TEST(write("5", {}).version != first);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(every_row_is_listed_once, Engine, SqlEngines) {
  const auto records = open_store_parts(SqlLocks<Engine>().database.url(), {}, runtime).records;
  Words written;
  for (int number = 100; number < 220; ++number) {
    const auto& name = written.emplace_back(std::to_string(number));
    BOOST_TEST_REQUIRE(!records->write({RecordKind::result, name}, name, {}, in_good_time()).version.empty());
  }
  Words listed;
  Listing listing(runtime);
  for (const auto kind : {RecordKind::lock, RecordKind::result})
    records->for_each(kind, listing, [&](const Snapshot& row) { listed.push_back(row.bytes.value()); });
  BOOST_TEST(listed == written);
}

BOOST_AUTO_TEST_CASE(a_change_wakes_a_watcher_unless_a_pooler_is_between) {
  const auto database = Postgres::shared().new_database();
  const PgBouncer pooler(database, "transaction");
  const auto direct = open_store_parts(database.url(), {}, runtime).records;
  const auto pooled = open_store_parts(database.through(pooler.port()).url(), {}, runtime).records;
  const RecordId id{RecordKind::lock, "deploy"};
  direct->read(id, {}, in_good_time());
  const auto watch = direct->watch(id);
  direct->read(id, {}, in_good_time());
  BOOST_TEST(!watch->is_set());
  BOOST_TEST(!pooled->write(id, "1", {}, in_good_time()).version.empty());
  real_clock().sleep_until(in_good_time(), {watch.get()});
  BOOST_TEST(watch->is_set());
  direct->read(id, {}, in_good_time());
  BOOST_TEST(!watch->is_set());
  BOOST_TEST(!pooled->watch(id));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
