// What a person reads on stderr.
#include <boost/test/unit_test.hpp>

#include "end-to-end/proxied_bucket.h"
#include "support/dummy_keys.h"
#include "support/folder_store.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(logging, FolderStore)

BOOST_AUTO_TEST_CASE(a_waiter_is_told_who_holds_the_lock_and_where_their_run_is) {
  const LockClient job(url, {{"GITHUB_ACTIONS", "true"},
                             {"GITHUB_SERVER_URL", "https://github.test"},
                             {"GITHUB_REPOSITORY", "acme/shop"},
                             {"GITHUB_RUN_ID", "4711"}});
  job.acquire({"--context=Deploy #12", "deploy"});
  Contender waiter(client, {"deploy"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  BOOST_TEST(waiter.logs("Waiting for"));
  BOOST_TEST(waiter.logs("Deploy #12"));
  BOOST_TEST(waiter.logs("https://github.test/acme/shop/actions/runs/4711"));
  BOOST_TEST(waiter.out() == "");
}

BOOST_AUTO_TEST_CASE(a_waiter_is_told_when_the_queue_moves) {
  const auto key = client.acquire({"deploy"});
  Contender first(client, {"--context=first in line", "deploy"});
  BOOST_TEST_REQUIRE(first.queues_at(1));
  Contender second(client, {"deploy"});
  BOOST_TEST_REQUIRE(second.queues_at(2));
  BOOST_TEST(client.call({"release", key}).exited(0));
  BOOST_TEST(second.queues_at(1));
  BOOST_TEST(second.logs("first in line"));
}

BOOST_AUTO_TEST_CASE(giving_up_names_the_holder) {
  client.acquire({"--context=nightly import", "deploy"});
  BOOST_TEST(mentions(client.try_lock("deploy").err, "nightly import"));
}

BOOST_AUTO_TEST_CASE(anothers_context_cannot_start_a_line_or_steer_the_terminal) {
  client.acquire({"--context=hello\n::error::forged\r\x1b[2J", "deploy"});
  const auto log = client.call({"run", "-w", "0.2", "deploy", "--", "true"}).err;
  BOOST_TEST(mentions(log, "hello"));
  BOOST_TEST(omits(log, "\x1b"));
  for (const auto& line : split(log, '\n')) BOOST_TEST(!trim(line).starts_with("::"), line);
}

BOOST_AUTO_TEST_CASE(quiet_prints_nothing_when_all_is_well) {
  const auto result = client.call({"run", "--quiet", "deploy", "--", "true"});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(result.err == "");
}

BOOST_FIXTURE_TEST_CASE(a_waiter_writes_once_and_does_not_log_each_look, ProxiedBucket, *needs("minio")) {
  direct.acquire({"deploy"});
  Contender waiter(proxied, {"--timeout-poll=100ms", "deploy"});
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.count(with_method("GET")) >= 10; }));
  BOOST_TEST(occurrences(waiter.err(), "in the queue") == 1, waiter.err());
  BOOST_TEST(proxy.count(with_method("PUT")) == 1);
}

BOOST_FIXTURE_TEST_CASE(each_debug_switch_logs_the_requests, ProxiedBucket, *needs("minio")) {
  BOOST_TEST(omits(direct.try_lock("deploy").err, "PUT "));
  BOOST_TEST(mentions(direct.call({"run", "--verbose", "deploy", "--", "true"}).err, "PUT "));
  for (const auto& env : {EnvChanges{{"RUNNER_DEBUG", "1"}}, EnvChanges{{"ACTIONS_STEP_DEBUG", "true"}}}) {
    BOOST_TEST(mentions(LockClient(bucket.store_url(), env).try_lock("deploy").err, "PUT "));
  }
}

BOOST_FIXTURE_TEST_CASE(the_request_log_has_no_secret, ProxiedBucket, *needs("minio")) {
  // MinIO refuses the made-up token, so the log of a failure is covered too.
  for (const auto* token : {"", "dummy-session-token"}) {
    const LockClient caller(bucket.store_url_via(proxy.url()), {{"AWS_SESSION_TOKEN", token}});
    const auto log = caller.call({"run", "--verbose", "deploy", "--", "true"}).err;
    BOOST_TEST(mentions(log, "GET "));
    BOOST_TEST(omits(log, dummy_secret_key));
    BOOST_TEST(omits(log, "dummy-session-token"));
    for (const auto& request : proxy.requests()) {
      BOOST_TEST(omits(log, split(request.header("authorization"), '=').back()));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
