// Who goes next, reservations and freezes.
#include <nlohmann/json.hpp>

#include "stores/conformance.h"
#include "support/text.h"
#include "support/work.h"

namespace holdfast::testing {
namespace {

Words of_build(int sequence, const Words& rest = {"deploy"}) {
  return concat({"--group=shop", "--sequence=" + std::to_string(sequence)}, rest);
}

Finished deploy_build(const LockClient& client, int sequence) {
  return client.call(concat({"run"}, of_build(sequence, {"deploy", "--", "true"})));
}

nlohmann::json only_holder(const LockClient& client) {
  const auto holders = client.status("deploy")["holders"];
  BOOST_TEST_REQUIRE(holders.size() == 1U);
  return holders[0];
}

LockClient in_attempt(const LockClient& client, int attempt) {
  EnvChanges env{{"GITHUB_REPOSITORY", "acme/shop"},
                 {"GITHUB_RUN_ID", "7"},
                 {"GITHUB_JOB", "lock"},
                 {"GITHUB_RUN_ATTEMPT", std::to_string(attempt)}};
  env.insert(client.env().begin(), client.env().end());
  return LockClient(client.store_url(), env);
}

}  // namespace

CONFORMANCE_CASE(a_hotfix_goes_first_and_newer_work_supersedes_older, can::queue | can::acquire) {
  const std::string key = client.acquire({"deploy"});
  Contender older(client, of_build(1));
  BOOST_TEST_REQUIRE(older.queues_at(1));
  Contender unrelated(client, {"deploy"});
  BOOST_TEST_REQUIRE(unrelated.queues_at(2));
  Contender newer(client, of_build(2, {"--context=build two", "deploy"}));
  BOOST_TEST_REQUIRE(newer.queues_at(1));
  Contender hotfix(client, {"--priority=10", "deploy"});
  BOOST_TEST_REQUIRE(hotfix.queues_at(1));
  BOOST_TEST(newer.logs("with priority 10"));

  BOOST_TEST(client.call({"release", key}).exited(0));
  BOOST_TEST_REQUIRE(hotfix.holds());
  BOOST_TEST(older.running());
  BOOST_TEST(hotfix.finish().exited(0));
  BOOST_TEST_REQUIRE(newer.holds());
  BOOST_TEST(older.wait().exited(exit_superseded));
  BOOST_TEST(!older.has_held());
  BOOST_TEST(mentions(older.err(), "Superseded by newer work: build two"));
  BOOST_TEST(newer.finish().exited(0));
  BOOST_TEST(unrelated.finish().exited(0));
}

CONFORMANCE_CASE(only_a_higher_number_that_was_granted_supersedes, can::queue) {
  Contender holder(client, of_build(5));
  BOOST_TEST_REQUIRE(holder.holds());
  Contender cancelled(client, of_build(9));
  BOOST_TEST_REQUIRE(cancelled.queues_at(1));
  cancelled.signal(cancelling_signal());
  cancelled.wait();
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(deploy_build(client, 5).exited(0));
  BOOST_TEST(deploy_build(client, 4).exited(exit_superseded));
  BOOST_TEST(client.call({"unlock", "deploy", "--force", "--group=shop"}).exited(0));
  BOOST_TEST(deploy_build(client, 1).exited(0));
}

CONFORMANCE_CASE(an_owner_gets_its_key_again_and_needs_none_to_release, can::queue | can::acquire) {
  const std::string key = client.acquire({"--owner=pr-42", "--expires=1h", "deploy"});
  BOOST_TEST(client.acquire({"-n", "--owner=pr-42", "--expires=3h", "deploy"}) == key);
  BOOST_TEST(client.acquire({"-n", "--owner=pr-42", "--expires=1m", "deploy"}) == key);
  BOOST_TEST(only_holder(client)["left_seconds"] > 10'000);
  BOOST_TEST(client.call({"release", "deploy", "--owner=pr-7"}).exited(0));
  BOOST_TEST(client.call({"acquire", "-n", "--owner=pr-7", "deploy"}).exited(exit_busy));
  BOOST_TEST(client.call({"release", "deploy", "--owner=pr-42"}).exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

CONFORMANCE_CASE(a_waiter_finds_its_owners_reservation_whose_end_can_still_come_closer,
                 can::queue | can::acquire) {
  const std::string rivals_key = client.acquire({"deploy"});
  Process first = client.start({"acquire", "--owner=ana", "deploy"});
  BOOST_TEST_REQUIRE(first.logs("place 1"));
  Process second = client.start({"acquire", "--owner=ana", "deploy"});
  BOOST_TEST_REQUIRE(second.logs("place 2"));
  BOOST_TEST(client.call({"release", rivals_key}).exited(0));
  BOOST_TEST(first.wait().exited(0));
  BOOST_TEST(second.wait().exited(0));
  BOOST_TEST(second.out() == first.out());
  BOOST_TEST(client.call({"run", "--key", trim(first.out()), "--", "true"}).exited(0));
  BOOST_TEST(client.call({"renew", "deploy", "--owner=ana", "--expires=1s"}).exited(0));
  BOOST_TEST(client.gets_soon("deploy"));
}

CONFORMANCE_CASE(a_command_works_under_a_key_only_while_that_holds, can::acquire) {
  const std::string key = client.acquire({"deploy"});
  Contender work(client, {"--key", key});
  BOOST_TEST(work.key() == key);
  BOOST_TEST(work.finish().exited(0));
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(client.call({"release", key}).exited(0));
  const Finished late = client.call({"run", "--key", key, "--", "echo", "ran"});
  BOOST_TEST(late.exited(exit_lost));
  BOOST_TEST(late.out == "");
}

CONFORMANCE_CASE(a_re_run_takes_over_its_own_hold_once_no_job_works_under_it, can::queue | can::acquire) {
  const std::string old_key = in_attempt(client, 1).acquire({"deploy"});
  Contender work(client, {"--key", old_key});
  const std::int64_t old_fence = work.fence();
  Contender earlier_waiter(client, {"deploy"});
  BOOST_TEST_REQUIRE(earlier_waiter.queues_at(1));
  Process re_run = in_attempt(client, 2).start({"acquire", "deploy"});
  BOOST_TEST_REQUIRE(re_run.logs("place 2"));
  BOOST_TEST(work.finish().exited(0));
  BOOST_TEST_REQUIRE(re_run.wait().exited(0));
  BOOST_TEST(only_holder(client)["fence"] > old_fence);
  BOOST_TEST(
      mentions(client.call({"run", "--key", old_key, "--", "true"}).err, "a re-run of its job took it over"));
  BOOST_TEST(client.call({"release", old_key}).exited(exit_lost));
  BOOST_TEST(!earlier_waiter.has_held());
  BOOST_TEST(client.call({"release", trim(re_run.out())}).exited(0));
  BOOST_TEST(earlier_waiter.finish().exited(0));
}

CONFORMANCE_CASE(a_freeze_stops_every_new_holder_and_no_present_one, can::queue | can::acquire) {
  const std::string key = client.acquire({"--owner=ana", "--context=load test", "deploy"});
  const Finished frozen = client.call({"freeze", "deploy", "--reason=Holidays", "--expires=2h"});
  BOOST_TEST(frozen.exited(0));
  BOOST_TEST(mentions(frozen.err, "load test"));
  BOOST_TEST(client.call({"acquire", "--owner=ana", "--timeout=1h", "deploy"}).exited(exit_busy));
  BOOST_TEST(client.call({"run", "--key", key, "--", "true"}).exited(0));
  BOOST_TEST(client.call({"release", key}).exited(0));
  const Finished hotfix = client.call({"run", "--priority=99", "--timeout=1h", "deploy", "--", "true"});
  BOOST_TEST(hotfix.exited(exit_busy));
  BOOST_TEST(mentions(hotfix.err, "saying \"Holidays\""));
  BOOST_TEST(mentions(client.call({"status"}).out, "\"deploy\" is frozen"));
}

CONFORMANCE_CASE(callers_wait_out_a_freeze_in_their_places, can::queue) {
  BOOST_TEST(client.call({"freeze", "deploy", "--reason=Incident"}).exited(0));
  Contender first(client, {"--timeout=10m", "deploy"});
  BOOST_TEST_REQUIRE(first.queues_at(1));
  Contender second(client, {"deploy"});
  BOOST_TEST_REQUIRE(second.queues_at(2));
  BOOST_TEST(mentions(second.err(), "until further notice, saying \"Incident\""));
  BOOST_TEST(!first.has_held());
  BOOST_TEST(client.call({"unfreeze", "deploy"}).exited(0));
  BOOST_TEST_REQUIRE(first.holds());
  BOOST_TEST(!second.has_held());
  BOOST_TEST(first.finish().exited(0));
  BOOST_TEST(second.finish().exited(0));
}

CONFORMANCE_CASE(what_needs_the_record_works_or_is_refused_with_the_protocol_to_use, can::lock) {
  for (const char* line : {"run --priority=1 deploy -- true", "run --group=shop --sequence=1 deploy -- true",
                           "release deploy --owner=ana", "freeze deploy --reason=why", "unfreeze deploy"}) {
    BOOST_TEST_INFO_SCOPE(line);
    const Finished result = client.call(split(line, ' '));
    const bool has_record = (abilities & can::queue) != 0;
    BOOST_TEST(result.exited(has_record ? 0 : exit_usage));
    if (!has_record) BOOST_TEST(mentions(result.err, "the store's URL"));
  }
}

}  // namespace holdfast::testing
