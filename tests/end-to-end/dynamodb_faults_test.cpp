#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <list>

#include "end-to-end/proxied_table.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(dynamodb_faults, ProxiedTable, *needs("dynalite"))

WebReply service_refusal(const std::string& code) {
  return {.status = 400, .body = R"({"__type": "com.amazonaws.dynamodb.v20120810#)" + code + "\"}"};
}

BOOST_AUTO_TEST_CASE(lost_replies_leave_one_holder_and_then_none) {
  for (const auto* protocol : {"queue", "classic"}) {
    proxy.drop_reply(is_put_item, 3);
    const auto key = proxied(protocol).acquire({"-n", "deploy"});
    BOOST_TEST(direct(protocol).finds_busy("deploy"));
    proxy.drop_reply(is_put_item, 1);
    BOOST_TEST(mentions(proxied(protocol).call({"release", key}).err, "Released"));
    BOOST_TEST(direct(protocol).finds_free("deploy"));
    proxy.recover();
  }
  BOOST_TEST(proxy.faults() >= 4);
}

BOOST_AUTO_TEST_CASE(no_write_that_arrives_again_after_the_release_has_any_effect) {
  BOOST_TEST_REQUIRE(proxied("both").finds_free("deploy"));
  for (const auto& request : proxy.requests()) {
    if (is_put_item(request)) BOOST_TEST(mentions(proxy.forward(request).body, "ConditionalCheckFailed"));
  }
  BOOST_TEST(direct("both").finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(commands_give_up_on_an_item_whose_condition_always_fails) {
  const LockClient classic = proxied("classic");
  const std::string key = classic.acquire({"deploy"});
  proxy.answer(is_put_item, service_refusal("ConditionalCheckFailedException"), FaultProxy::always);
  std::list<Process> commands;
  for (const Words& words : {Words{"renew", "--expires=1h", key}, Words{"release", key},
                             Words{"unlock", "--force", "--now", "deploy"}})
    commands.emplace_back(classic.command(words), ProcessOptions{.env = classic.env()});
  for (Process& command : commands) {
    const Finished finished = command.wait(2min);
    BOOST_TEST(finished.exited(exit_unreachable));
    BOOST_TEST(mentions(finished.err, "kept disagreeing"));
  }
}

BOOST_AUTO_TEST_CASE(a_cancelled_caller_stops_its_unanswered_grant_from_landing) {
  const auto is_grant = [](const WebRequest& request) { return contains(request.body, "holdfast_id"); };
  proxy.answer(is_grant, {.status = 500}, FaultProxy::always);
  Contender caller(proxied("classic"), {"deploy"});
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.faults() > 0; }));
  caller.signal(SIGTERM);
  BOOST_TEST(caller.wait().exited(128 + SIGTERM));
  for (const auto& request : proxy.requests()) proxy.forward(request);
  BOOST_TEST(direct("classic").finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_holder_that_is_cut_off_is_stopped_before_the_next_starts) {
  Contender holder(proxied("both"), {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  proxy.go_unreachable();
  Contender next(direct("classic"), {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  proxy.recover();
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(direct("classic").finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_hold_outlasts_a_restart_of_the_server) {
  Contender holder(direct("both"), {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  Dynalite::shared().server().restart();
  for (const auto* protocol : {"queue", "classic"}) BOOST_TEST(direct(protocol).finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(direct("both").finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(throttling_is_retried_and_a_damaged_reply_is_not_believed) {
  direct("classic").acquire({"deploy"});
  proxy.answer(any_request(), service_refusal("ProvisionedThroughputExceededException"));
  proxy.intercept(any_request(), [this](const WebRequest& request) {
    auto reply = proxy.forward(request);
    reply.headers.erase("content-length");
    reply.body = "{}";
    return reply;
  });
  BOOST_TEST(proxied("classic").finds_busy("deploy"));
  BOOST_TEST(proxy.faults() == 2);
  BOOST_TEST(proxy.count(is_put_item) == 0);
  for (const auto& request : proxy.requests()) BOOST_TEST(mentions(request.body, R"("ConsistentRead":true)"));
}

BOOST_AUTO_TEST_CASE(a_refusal_names_the_table_and_the_fix) {
  const auto missing = LockClient("dynamodb://absent?endpoint=" + table.endpoint()).try_lock("deploy");
  BOOST_TEST(missing.exited(exit_unusable));
  for (const auto* part : {"absent", "us-east-1", "check --create"}) BOOST_TEST(mentions(missing.err, part));

  proxy.answer(any_request(), service_refusal("AccessDeniedException"));
  const auto denied = proxied("queue").try_lock("deploy");
  BOOST_TEST(denied.exited(exit_denied));
  BOOST_TEST(mentions(denied.err, "dynamodb:GetItem"));

  const auto nowhere = LockClient(table.store_url(), {{"AWS_REGION", std::nullopt}}).try_lock("deploy");
  BOOST_TEST(nowhere.exited(exit_usage));
  BOOST_TEST(mentions(nowhere.err, "region="));
}

BOOST_AUTO_TEST_CASE(an_item_that_is_no_lock_is_not_overwritten) {
  const auto item = R"({"id": {"S": "deploy"}, "notes": {"S": "keep me"}})"_json;
  table.call("PutItem", {{"Item", item}});
  BOOST_TEST(direct("classic").try_lock("deploy").exited(exit_unusable));
  BOOST_TEST(table.call("Scan", {}).at("Items").at(0) == item);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
