// S3's classic lock has no conditional writes to stop a request that is late or repeated.
#include <boost/test/unit_test.hpp>

#include <atomic>

#include "end-to-end/key_list_bucket.h"
#include "lock/lock_store.h"
#include "stores/schemes.h"
#include "support/kept_log.h"
#include "support/needs.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(key_list_faults, KeyListBucket, *needs("minio"))

BOOST_AUTO_TEST_CASE(lost_replies_leave_one_key_and_then_none) {
  proxy.drop_reply(is_key_put, 3);
  proxy.drop_reply(with_method("DELETE"), 3);
  const auto key = proxied.acquire({"deploy"});
  BOOST_TEST(keys() == Words{key}, boost::test_tools::per_element());
  proxy.drop_reply(with_method("DELETE"), 3);
  BOOST_TEST(mentions(proxied.call({"release", key}).err, "Released"));
  BOOST_TEST(keys().empty());
}

BOOST_AUTO_TEST_CASE(a_caller_that_gives_up_takes_back_its_unanswered_keys) {
  proxy.drop_reply(is_key_put, FaultProxy::always);
  BOOST_TEST(proxied.try_lock("deploy").exited(exit_unreachable));
  BOOST_TEST(keys().empty());
}

BOOST_AUTO_TEST_CASE(a_renewal_that_lands_after_a_release_revives_nothing) {
  Contender holder(proxied, {"--lease=9s", "deploy"});
  const auto key = holder.key();
  const auto overtaken = [this, key](const WebRequest& renewal) {
    bucket.remove(key);
    old.try_lock().value();
    return proxy.forward(renewal);
  };
  proxy.intercept(is_key_put, overtaken);
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST_REQUIRE(keys().size() == 1U);
  BOOST_TEST(bucket.get(keys().front()).value() == "the old Action");
}

BOOST_AUTO_TEST_CASE(an_unanswered_renewal_is_no_proof_of_a_hold_that_was_released) {
  Contender holder(proxied, {"--lease=9s", "deploy"});
  const auto key = holder.key();
  const auto unanswered = [this, key](const WebRequest& renewal) {
    bucket.remove(key);
    proxy.forward(renewal);
    return WebReply{.status = 500};
  };
  proxy.intercept(is_key_put, unanswered);
  const auto ended = holder.wait();
  BOOST_TEST(ended.exited(exit_lost));
  BOOST_TEST(mentions(ended.err, "released or deleted"));
  BOOST_TEST(keys().empty());
}

bool is_record_put(const WebRequest& request) {
  return request.method == "PUT" && contains(request.path(), "/deploy@");
}

BOOST_AUTO_TEST_CASE(a_renewal_whose_half_fails_does_not_renew_the_entry_again) {
  KeptLog log;
  LockStore store(open_store_parts(bucket.store_url_via(proxy.url()) + "&protocol=both", {}, log.runtime),
                  log.runtime);
  auto hold = std::get<Hold>(store.borrow({parse_key(both.acquire({"deploy"})).value()}, "borrower", 1h));
  const auto is_record_read = [](const WebRequest& request) {
    return request.method == "GET" && contains(request.path(), "/deploy@");
  };
  const int before = proxy.count(is_record_read);
  proxy.answer(is_key_put, {.status = 500});
  BOOST_TEST(!hold.refresh());
  BOOST_TEST(proxy.faults() == 1);
  BOOST_TEST(proxy.count(is_record_read) == before + 1);
}

BOOST_AUTO_TEST_CASE(a_borrower_that_comes_and_goes_during_a_release_leaves_no_key) {
  Contender holder(LockClient(bucket.store_url_via(proxy.url()) + "&protocol=both"), {"deploy"});
  const Key key = parse_key(holder.key()).value();
  std::atomic<bool> was_listed = false;
  std::atomic<bool> has_gone = false;
  proxy.intercept([](const WebRequest& request) { return !request.query("list-type").empty(); },
                  [&](const WebRequest& listing) {
                    WebReply reply = proxy.forward(listing);
                    was_listed = true;
                    return reply;
                  });
  proxy.intercept(is_record_put, [&](const WebRequest& release) {
    return eventually([&] { return has_gone.load(); }) ? proxy.forward(release) : WebReply{.status = 500};
  });
  holder.close_input();
  BOOST_TEST(eventually([&] { return was_listed.load(); }));
  KeptLog log;
  LockStore store(open_store_parts(both.store_url(), {}, log.runtime), log.runtime);
  BOOST_TEST(!std::get<Hold>(store.borrow({key}, "borrower", 1min)).finish().loss);
  has_gone = true;
  BOOST_TEST(holder.wait().exited(0));
  BOOST_TEST(keys().empty());
}

BOOST_AUTO_TEST_CASE(a_key_that_was_deleted_just_before_the_release_is_a_loss) {
  Contender holder(both, {"deploy"});
  bucket.remove(holder.key());
  BOOST_TEST(holder.finish().exited(exit_lost));
  BOOST_TEST(both.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_holder_that_is_cut_off_is_stopped_before_the_next_starts) {
  Contender holder(proxied, {short_lease_option, "deploy"});
  const auto command = holder.command_pid();
  proxy.go_unreachable();
  Contender next(classic, {"deploy"});
  BOOST_TEST_REQUIRE(next.holds());
  BOOST_TEST(!process_alive(command));
  proxy.recover();
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(classic.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_hold_outlasts_a_restart_of_the_server) {
  Minio minio;
  const LockClient client(minio.new_bucket().store_url() + "&protocol=classic");
  Contender holder(client, {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  minio.server().restart();
  BOOST_TEST(client.finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(client.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_store_that_does_not_list_our_key_is_refused) {
  proxy.answer(is_key_put, {.headers = {{"etag", "\"1\""}, {"date", "Thu, 01 Jan 2026 00:00:00 GMT"}}});
  const auto result = proxied.try_lock("deploy");
  BOOST_TEST(result.exited(exit_unusable));
  BOOST_TEST(mentions(result.err, "missing from the listing"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
