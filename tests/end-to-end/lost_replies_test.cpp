// A write with no reply may or may not have landed.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <atomic>
#include <csignal>
#include <future>

#include "end-to-end/proxied_bucket.h"
#include "support/needs.h"
#include "support/text.h"
#include "support/turns.h"

namespace holdfast::testing {

/// The record exists and is verified, so that the next write to it is a grant.
struct BucketWithRecord : ProxiedBucket {
  BucketWithRecord() { BOOST_TEST_REQUIRE(direct.finds_free("deploy")); }

  /// The release is applied and another caller takes the lock, but the sender gets no reply.
  void lose_reply_and_let_another_in(RequestFilter is_release) {
    proxy.intercept(std::move(is_release), [this](const WebRequest& release) {
      proxy.forward(release);
      direct.acquire({"-n", "deploy"});
      return no_reply();
    });
  }
};

BOOST_FIXTURE_TEST_SUITE(lost_replies, BucketWithRecord, *needs("minio"))

bool is_release(const WebRequest& request) { return contains(request.body, R"("holders":[])"); }

BOOST_AUTO_TEST_CASE(an_unanswered_grant_is_held_once) {
  proxy.drop_reply(with_method("PUT"));
  const auto key = proxied.acquire({"-n", "deploy"});
  BOOST_TEST(proxy.faults() == 1);
  BOOST_TEST(record("deploy").at("holders").size() == 1U);
  BOOST_TEST(direct.call({"release", key}).exited(0));
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_grant_that_never_arrived_is_sent_again) {
  proxy.answer(with_method("PUT"), no_reply(), 3);
  proxied.acquire({"--timeout=40s", "deploy"});
  BOOST_TEST(proxy.faults() == 3);
  BOOST_TEST(direct.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_lost_reply_after_a_first_request_that_hung_does_not_end_the_wait) {
  proxy.hang(any_request(), 1);
  proxy.drop_reply(any_request());
  BOOST_TEST(proxied.call({"run", "deploy", "--", "true"}).exited(0));
  BOOST_TEST(proxy.faults() == 2);
}

BOOST_AUTO_TEST_CASE(a_grant_that_lands_after_its_sender_gave_up_locks_nothing) {
  std::promise<WebRequest> held_back;
  const auto hold_back = [&](const WebRequest& grant) {
    held_back.set_value(grant);
    return WebReply{.status = 504};
  };
  proxy.intercept(with_method("PUT"), hold_back);
  auto sender = proxied.start({"run", "deploy", "--", "sleep", "60"});
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.faults() == 1; }));
  sender.signal(SIGTERM);
  BOOST_TEST(sender.wait().exited(128 + SIGTERM));
  BOOST_TEST(proxy.forward(held_back.get_future().get()).status == 412);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(an_unanswered_join_takes_one_place) {
  Contender holder(direct, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.drop_reply(with_method("PUT"));
  Contender waiter(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(waiter.queues_at(1));
  BOOST_TEST(proxy.faults() == 1);
  BOOST_TEST(record("deploy").at("waiters").size() == 1U);
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(waiter.finish().exited(0));
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(unanswered_renewals_keep_the_lock) {
  Contender holder(proxied, {short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.drop_reply(with_method("PUT"), FaultProxy::always);
  BOOST_TEST(direct.call({"run", "-w", "7", "deploy", "--", "true"}).exited(exit_busy));
  BOOST_TEST(proxy.faults() > 0);
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(a_renewal_that_lands_just_ahead_of_the_release_does_not_defeat_it) {
  Contender holder(proxied, {"--lease=9s", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  WebRequest renewal;
  std::atomic<int> late_status = 0;
  const auto hold_back = [&](const WebRequest& request) {
    renewal = request;
    holder.close_input();
    return WebReply{.status = 504};
  };
  const auto overtaken = [&](const WebRequest& release) {
    late_status = proxy.forward(renewal).status;
    return proxy.forward(release);
  };
  proxy.intercept(is_release, overtaken);
  proxy.intercept(with_method("PUT"), hold_back);
  proxy.answer([&](const WebRequest& request) { return request.method == "PUT" && !is_release(request); },
               {.status = 504}, FaultProxy::always);
  BOOST_TEST(holder.wait().exited(0));
  BOOST_TEST(late_status == 200);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(renewals_that_never_arrive_are_not_taken_for_landed) {
  Contender holder(proxied, {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  // Reads still work, and still show the holder's own entry.
  proxy.answer(with_method("PUT"), no_reply(), FaultProxy::always);
  Contender next(direct, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  BOOST_TEST(holder.wait().exited(exit_lost));
}

BOOST_AUTO_TEST_CASE(an_unanswered_release_is_a_release) {
  Contender holder(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.drop_reply(with_method("PUT"));
  const auto ended = holder.finish();
  BOOST_TEST(ended.exited(0));
  BOOST_TEST(omits(ended.err, "warning"));
  BOOST_TEST(proxy.faults() == 1);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_short_hold_whose_release_is_unanswered_is_no_loss_when_another_comes_next) {
  lose_reply_and_let_another_in(is_release);
  BOOST_TEST(proxied.call({"run", "deploy", "--", "true"}).exited(0));
  BOOST_TEST(proxy.faults() == 1);
  BOOST_TEST(direct.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_failed_release_does_not_hide_that_the_record_was_deleted_and_another_had_the_lock) {
  Contender holder(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.answer(is_release, {.status = 504});
  bucket.remove("deploy@holdfast");
  direct.acquire({"-n", "deploy"});
  BOOST_TEST(holder.finish().exited(exit_lost));
  BOOST_TEST(direct.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_lost_reply_after_a_first_request_that_hung_does_not_end_a_release) {
  const auto key = direct.acquire({"deploy"});
  proxy.hang(any_request(), 1);
  proxy.drop_reply(any_request());
  BOOST_TEST(proxied.call({"release", key}).exited(0));
  BOOST_TEST(proxy.faults() == 2);
  BOOST_TEST(nobody_on_record("deploy"));
}

BOOST_AUTO_TEST_CASE(a_repeated_release_does_not_free_the_next_holder) {
  const auto key = direct.acquire({"deploy"});
  lose_reply_and_let_another_in(with_method("PUT"));
  BOOST_TEST(proxied.call({"release", key}).exited(0));
  BOOST_TEST(direct.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(contenders_take_turns_on_a_new_lock_when_every_third_reply_is_lost) {
  proxy.drop_reply([seen = 0](const WebRequest&) mutable { return ++seen % 3 == 0; }, FaultProxy::always);
  Turns turns;
  for (int contender = 0; contender < 5; ++contender) turns.add(proxied, {"--timeout-poll=500ms", "new"});
  BOOST_TEST(turns.never_overlapped());
  BOOST_TEST(turns.fences_rose());
  BOOST_TEST(nobody_on_record("new"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
