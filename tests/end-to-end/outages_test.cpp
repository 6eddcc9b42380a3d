// The store goes away, for a moment or for good.
#include <boost/test/unit_test.hpp>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(outages, ProxiedBucket, *needs("minio"))

BOOST_AUTO_TEST_CASE(an_unreachable_store_is_named_and_nothing_runs) {
  proxy.go_unreachable();
  const auto result = proxied.call({"run", "deploy", "--", "echo", "ran"});
  BOOST_TEST(result.exited(exit_unreachable));
  BOOST_TEST(mentions(result.err, proxy.url()));
  BOOST_TEST(result.out == "");
}

BOOST_AUTO_TEST_CASE(passing_server_errors_are_retried) {
  proxy.answer(any_request(), {.status = 500, .body = "<Error><Code>InternalError</Code></Error>"});
  proxy.answer(with_method("PUT"), {.status = 503, .body = "<Error><Code>SlowDown</Code></Error>"}, 2);
  BOOST_TEST(proxied.gets_soon("deploy"));
  BOOST_TEST(proxy.faults() == 3);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_holder_whose_requests_hang_is_stopped_before_the_next_starts) {
  Contender holder(proxied, {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  proxy.hang(any_request());
  Contender next(direct, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(a_holder_and_its_waiter_outlast_a_restart_of_the_server) {
  Minio minio;
  const LockClient client(minio.new_bucket().store_url());
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Contender waiter(client, {"deploy"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  minio.server().restart();
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(!waiter.has_held());
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(waiter.fence() > holder.fence());
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_release_waits_for_the_store_to_come_back) {
  Contender holder(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.answer(any_request(), no_reply(), FaultProxy::always);
  holder.close_input();
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.faults() >= 4; }));
  proxy.recover();
  BOOST_TEST(holder.wait().exited(0));
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_release_that_is_throttled_is_tried_again) {
  Contender holder(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  for (const int status : {429, 503}) proxy.answer(with_method("PUT"), {.status = status});
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(proxy.faults() == 2);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_name_that_cannot_be_released_strands_no_other) {
  Contender holder(proxied, {"first", "second", "third"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.answer([](const WebRequest& request) { return contains(request.path(), "second"); },
               {.status = 403, .body = "<Error><Code>AccessDenied</Code></Error>"}, FaultProxy::always);
  BOOST_TEST(mentions(holder.finish().err, "could not release"));
  BOOST_TEST(nobody_on_record("first"));
  BOOST_TEST(direct.finds_busy("second"));
  BOOST_TEST(nobody_on_record("third"));
}

BOOST_AUTO_TEST_CASE(a_store_that_only_says_503_does_not_lengthen_the_lease) {
  Contender holder(proxied, {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  proxy.answer(any_request(), {.status = 503}, FaultProxy::always);
  Contender next(direct, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  proxy.recover();
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
