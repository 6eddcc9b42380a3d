// `status` over a store that takes many requests to list.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <atomic>

#include "end-to-end/proxied_bucket.h"
#include "end-to-end/proxied_table.h"
#include "end-to-end/terminal_session.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/sql_servers.h"
#include "support/tcp_relay.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(long_listings, *needs("minio"))

constexpr int listed_locks = 40;

Words numbered_names() {
  Words names;
  for (int number = 0; number < listed_locks; ++number) names.push_back(fmt::format("lock-{:02}", number));
  return names;
}

RequestFilter one_request_in(int period) {
  return [period, count = std::make_shared<std::atomic_int>()](const WebRequest&) {
    return ++*count % period == 0;
  };
}

bool reads_a_record(const WebRequest& request) { return request.path().ends_with("@holdfast"); }

void expect_every_lock(const LockClient& client) {
  const Finished shown = client.call({"status", "--json"});
  BOOST_TEST_REQUIRE(shown.exited(0));
  Words names;
  for (const auto& lock : nlohmann::json::parse(shown.out)) {
    names.push_back(lock.at("name"));
    BOOST_TEST(lock.at("holders").size() == 1U);
    BOOST_TEST(lock.at("holders").at(0).at("context") == "batch");
  }
  BOOST_TEST(names == numbered_names());
}

struct BucketOfManyLocks : ProxiedBucket {
  BucketOfManyLocks() {
    direct.acquire({"--context=batch", "lock-00"});
    auto copy = record("lock-00");
    for (const auto& name : numbered_names()) {
      copy["name"] = name;
      bucket.put(name + "@holdfast", copy.dump());
    }
  }
};

BOOST_FIXTURE_TEST_CASE(no_record_is_read_again_because_another_failed, BucketOfManyLocks) {
  proxy.answer(one_request_in(10), {503}, FaultProxy::always);
  expect_every_lock(proxied);
  BOOST_TEST(proxy.count(any_request()) == 1 + listed_locks + proxy.faults());
}

BOOST_FIXTURE_TEST_CASE(classic_locks_are_listed_in_spite_of_failures, ProxiedBucket) {
  for (const auto& name : numbered_names())
    bucket.put(name + ".1700000000000.0b0e7d52-6a4c-4f0e-9d58-3f1c2a7b9e10.4100000000000", "batch");
  proxy.answer(one_request_in(10), {503}, FaultProxy::always);
  expect_every_lock(LockClient(proxied.store_url() + "&protocol=classic"));
}

BOOST_FIXTURE_TEST_CASE(a_scan_goes_on_from_the_page_that_failed, ProxiedTable, *needs("dynalite")) {
  for (const auto& name : numbered_names()) direct("both").acquire({"--context=batch", name});
  proxy.answer(one_request_in(3), {503}, FaultProxy::always);
  const auto in_short_pages = [this](WebRequest request) {
    request.body.insert(1, R"("Limit": 20, )");
    request.headers.erase("content-length");
    return proxy.forward(request);
  };
  proxy.intercept(any_request(), in_short_pages, FaultProxy::always);
  expect_every_lock(proxied("both"));
}

BOOST_FIXTURE_TEST_CASE(the_reads_overlap, BucketOfManyLocks) {
  const auto overtaken = std::make_shared<std::atomic_bool>();
  const auto after_others = [this, overtaken](const WebRequest& request) {
    *overtaken = eventually([this] { return proxy.count(reads_a_record) > 1; }, 4s);
    return proxy.forward(request);
  };
  proxy.intercept(reads_a_record, after_others);
  expect_every_lock(proxied);
  BOOST_TEST(overtaken->load());
}

BOOST_FIXTURE_TEST_CASE(one_connection_is_enough, BucketOfManyLocks) {
  proxy.answer([](const WebRequest& request) { return request.connection > 1; }, {400}, FaultProxy::always);
  expect_every_lock(proxied);
}

BOOST_FIXTURE_TEST_CASE(a_store_that_fails_halfway_and_for_good_gives_no_partial_list, BucketOfManyLocks) {
  proxy.answer([](const WebRequest& request) { return contains(request.path(), "lock-2"); }, {503},
               FaultProxy::always);
  const Finished shown = proxied.call({"status"});
  BOOST_TEST(shown.exited(exit_unreachable));
  BOOST_TEST(shown.out == "");
}

BOOST_FIXTURE_TEST_CASE(the_search_for_a_name_ends_with_what_it_could_read, BucketOfManyLocks) {
  proxy.hang([](const WebRequest& request) { return contains(request.path(), "lock-3"); });
  const Finished shown = proxied.call({"status", "lock-00x"});
  BOOST_TEST(shown.exited(0));
  BOOST_TEST(mentions(shown.out, "that could be read is \"lock-00\""));
}

BOOST_FIXTURE_TEST_CASE(a_terminal_shows_progress_until_the_list_is_ready, BucketOfManyLocks) {
  TerminalSession session({.env = {{"holdfast", holdfast_binary()},
                                   {"HOLDFAST_STORE", direct.store_url()},
                                   {"TERM", "xterm"},
                                   {"CI", std::nullopt}}});
  session.type("$holdfast status\n");
  BOOST_TEST_REQUIRE(session.shows("read so far"));
  BOOST_TEST(session.shows("\r\x1b[Kholdfast: On s3://"));
  BOOST_TEST(omits(direct.call({"status"}).err, "so far"));
}

BOOST_AUTO_TEST_CASE(locks_that_mysql_cannot_list_are_looked_at_over_several_connections,
                     *needs_sql_servers()) {
  const auto database = Mariadb::shared().new_database();
  for (const auto& name : numbered_names()) LockClient(database.url()).acquire({"--context=batch", name});
  const TcpRelay relay(database.port, {.round_trip = 10ms});
  expect_every_lock(LockClient(database.through(relay.port()).url()));
  BOOST_TEST(relay.connections() > 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
