// Many names at once, over a link that takes time.
#include <list>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/tcp_relay.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(far_names, ProxiedBucket, *needs("minio"))

Words numbered_names(const std::string& stem, int count) {
  Words names;
  for (int name = 0; name < count; ++name) names.push_back(stem + std::to_string(100 + name));
  return names;
}

Words run_true(const Words& arguments) { return concat(concat({"run"}, arguments), {"--", "true"}); }

/// A client that reaches the bucket over a link of its own.
struct FarClient : TcpRelay, LockClient {
  FarClient(const TestBucket& bucket, const std::string& protocol, std::chrono::milliseconds round_trip)
      : TcpRelay(Minio::shared().port(), {.round_trip = round_trip}),
        LockClient(bucket.store_url_via(url()) + "&protocol=" + protocol) {}
};

BOOST_AUTO_TEST_CASE(free_names_are_taken_however_many_round_trips_that_needs) {
  std::list<FarClient> clients;
  std::list<Process> runs;
  for (const auto& [protocol, count, round_trip] :
       {std::tuple("both", 4, 300ms), {"both", 16, 80ms}, {"queue", 32, 200ms}}) {
    const Words arguments = concat({"-n"}, numbered_names(protocol + std::to_string(count), count));
    BOOST_TEST_REQUIRE(direct.call(run_true(arguments)).exited(0));
    runs.emplace_back(clients.emplace_back(bucket, protocol, round_trip).command(run_true(arguments)));
  }
  for (Process& run : runs) BOOST_TEST(run.wait().exited(0));
}

BOOST_AUTO_TEST_CASE(names_that_keep_running_out_while_others_are_taken_end_the_wait) {
  const Words names = numbered_names("lab", 32);
  const FarClient client(bucket, "both", 150ms);
  const Finished run = client.start(run_true(concat({"--lease=2s"}, names))).wait(3min);
  BOOST_TEST(run.exited(exit_unreachable));
  BOOST_TEST(mentions(run.err, "too slow"));
  BOOST_TEST(direct.call(run_true(concat({"-n"}, names))).exited(0));
}

BOOST_AUTO_TEST_CASE(the_work_starts_after_a_wait_for_the_last_name) {
  const Words names = numbered_names("lab", 12);
  FarClient client(bucket, "both", 0ms);
  Contender in_the_way(LockClient(bucket.store_url() + "&protocol=both"), {names.back()});
  BOOST_TEST_REQUIRE(in_the_way.holds());
  // With a term of over a minute, every earlier name has to be renewed after the last grant.
  Contender waiter(client, concat({"--lease=5m"}, names));
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  client.set(Link{.round_trip = 200ms});
  BOOST_TEST(in_the_way.finish().exited(0));
  BOOST_TEST_REQUIRE(waiter.holds());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(every_name_is_kept_when_the_link_slows) {
  const Words names = numbered_names("lab", 12);
  FarClient client(bucket, "both", 0ms);
  Contender holder(client, concat({"--lease=18s"}, names));
  BOOST_TEST_REQUIRE(holder.holds());
  client.set(Link{.round_trip = 200ms});
  BOOST_TEST(direct.call(run_true({"--timeout=22s", names.back()})).exited(exit_busy));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(direct.call(run_true(concat({"-n"}, names))).exited(0));
}

/// Keeps each request that passes `filter` back until `count` are there together, and counts those that
/// waited in vain.
struct Gathering {
  Gathering(FaultProxy& proxy, const RequestFilter& filter, int count) {
    const auto gather = [this, &proxy, count](const WebRequest& request) {
      ++arrived;
      if (!eventually([&] { return arrived >= count; }, 4s)) ++alone;
      return proxy.forward(request);
    };
    proxy.intercept(filter, gather, count);
  }

  [[nodiscard]] bool met() const { return arrived > 0 && alone == 0; }

  std::atomic<int> arrived = 0;
  std::atomic<int> alone = 0;
};

BOOST_AUTO_TEST_CASE(reads_renewals_and_releases_overlap) {
  const Words names = numbered_names("lab", 3);
  const Gathering reads(proxy, with_method("GET"), 3);
  const Words keys = split(proxied.acquire(concat({"--expires=10m"}, names)), '\n');
  BOOST_TEST(reads.met());

  const Gathering renewals(proxy, with_method("PUT"), 3);
  BOOST_TEST(proxied.call(concat({"renew", "--expires=20m"}, keys)).exited(0));
  BOOST_TEST(renewals.met());

  const Gathering releases_by_key(proxy, with_method("PUT"), 3);
  BOOST_TEST(proxied.call(concat({"release"}, keys)).exited(0));
  BOOST_TEST(releases_by_key.met());

  Contender holder(proxied, concat({"--lease=10m"}, names));
  BOOST_TEST_REQUIRE(holder.holds());
  const Gathering releases(proxy, with_method("PUT"), 3);
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(releases.met());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
