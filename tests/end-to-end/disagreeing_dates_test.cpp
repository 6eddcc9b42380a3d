// A store whose front ends or proxies have different clocks.
#include <fmt/chrono.h>
#include <boost/test/unit_test.hpp>

#include <atomic>
#include <list>

#include "end-to-end/proxied_bucket.h"
#include "end-to-end/proxied_table.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(disagreeing_dates, *needs("minio") * needs("dynalite"))

/// Each reply's Date is ahead by what `offset` gives for its request, and for that request's number from 0.
void shift_dates(FaultProxy& proxy,
                 const std::function<std::chrono::seconds(const WebRequest&, int)>& offset) {
  const auto shifted = [&proxy, offset,
                        count = std::make_shared<std::atomic_int>()](const WebRequest& request) {
    WebReply reply = proxy.forward(request);
    const std::time_t date = std::time(nullptr) + offset(request, (*count)++).count();
    reply.headers["date"] = fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(date));
    return reply;
  };
  proxy.intercept(any_request(), shifted, FaultProxy::always);
}

/// One lock, with a client that sees the true time and one behind a proxy of its own.
struct TwoClocks {
  template <typename Place>
  TwoClocks(const Place& place, const std::string& protocol)
      : proxy(place.endpoint()),
        direct(place.store_url() + "&protocol=" + protocol),
        proxied(place.store_url_via(proxy.url()) + "&protocol=" + protocol) {}

  /// The first reply has the true time, and all later ones are off.
  void switch_clocks(std::chrono::seconds offset) {
    shift_dates(proxy, [offset](const WebRequest&, int number) { return number == 0 ? 0s : offset; });
  }

  FaultProxy proxy;
  LockClient direct;
  LockClient proxied;
};

struct LocksByDate {
  LocksByDate() {
    locks.emplace_back(Minio::shared().new_bucket(), "queue");
    for (const char* protocol : {"queue", "classic"})
      locks.emplace_back(Dynalite::shared().new_table(), protocol);
  }

  std::list<TwoClocks> locks;
};

BOOST_FIXTURE_TEST_CASE(a_fast_front_end_does_not_let_a_waiter_take_a_live_lease, LocksByDate) {
  locks.emplace_back(Minio::shared().new_bucket(), "classic");
  for (TwoClocks& lock : locks) {
    BOOST_TEST_INFO_SCOPE(lock.direct.store_url());
    lock.direct.acquire({"--expires=60s", "deploy"});
    lock.switch_clocks(2min);
    const Finished waiter = lock.proxied.call({"run", "-w", "1s", "deploy", "--", "true"});
    BOOST_TEST(waiter.exited(exit_busy));
    BOOST_TEST(occurrences(waiter.err, "Date headers") == 1);
    BOOST_TEST(mentions(waiter.err, "NTP"));
  }
}

BOOST_FIXTURE_TEST_CASE(a_slow_front_end_does_not_shorten_a_holders_lease, LocksByDate) {
  std::list<Contender> holders;
  std::list<Process> rivals;
  for (TwoClocks& lock : locks) {
    lock.switch_clocks(-2min);
    BOOST_TEST_REQUIRE(holders.emplace_back(lock.proxied, Words{short_lease_option, "deploy"}).holds());
    rivals.emplace_back(lock.direct.command({"run", "-w", "7s", "deploy", "--", "true"}));
  }
  for (Process& rival : rivals) BOOST_TEST(rival.wait().exited(exit_busy));
  for (Contender& holder : holders) BOOST_TEST(holder.finish().exited(0));
}

BOOST_FIXTURE_TEST_CASE(the_reply_to_a_write_shows_a_second_clock_too, ProxiedBucket) {
  shift_dates(proxy, [](const WebRequest& request, int) { return request.method == "GET" ? -120s : 0s; });
  proxied.acquire({"--expires=60s", "deploy"});
  BOOST_TEST(direct.finds_busy("deploy"));
}

BOOST_FIXTURE_TEST_CASE(a_gateways_own_failure_is_no_reading, ProxiedBucket) {
  proxy.answer(any_request(), {502, "", {{"date", "Fri, 24 May 2013 00:00:00 GMT"}}});
  const Finished result = proxied.call({"run", "deploy", "--", "true"});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(omits(result.err, "Date"));
}

BOOST_FIXTURE_TEST_CASE(check_finds_a_front_end_that_only_a_new_connection_reaches, LocksByDate) {
  for (TwoClocks& lock : locks) {
    BOOST_TEST_INFO_SCOPE(lock.direct.store_url());
    shift_dates(lock.proxy,
                [](const WebRequest& request, int) { return request.connection % 4 == 0 ? 3s : 0s; });
    const Finished report = lock.proxied.call({"check"});
    BOOST_TEST(report.exited(exit_unusable));
    BOOST_TEST(mentions(report.out, "FAIL  dates"));
    BOOST_TEST(mentions(report.err, "NTP"));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
