// Holdfast and aws-s3-lock-action on one bucket.
#include <fmt/core.h>
#include <boost/test/unit_test.hpp>

#include "end-to-end/key_list_bucket.h"
#include "support/needs.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(beside_old_action, KeyListBucket, *needs("minio"))

BOOST_AUTO_TEST_CASE(it_yields_to_us_even_with_a_wrong_clock_or_a_late_request) {
  for (const auto* client : {&classic, &both}) {
    const auto made_before_ours = old.new_key();
    const auto key = client->acquire({"deploy"});
    BOOST_TEST(keys() == Words{key}, boost::test_tools::per_element());
    BOOST_TEST(!old.wins_with(made_before_ours));
    for (const auto skew : {0s, -2s, -600s, 600s}) BOOST_TEST(!OldAction(bucket, skew).try_lock());
    BOOST_TEST(client->call({"release", key}).exited(0));
    BOOST_TEST(keys().empty());
  }
  BOOST_TEST(old.try_lock().has_value());
}

BOOST_AUTO_TEST_CASE(we_yield_to_it_and_release_its_key) {
  for (const auto* client : {&classic, &both}) {
    const auto key = OldAction(bucket, 600s).try_lock().value();
    const auto refused = client->try_lock("deploy");
    BOOST_TEST(refused.exited(exit_busy));
    BOOST_TEST(mentions(refused.err, "the old Action"));
    BOOST_TEST(mentions(client->call({"release", key}).err, "Released"));
    BOOST_TEST(client->finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(we_yield_to_one_that_overtakes_our_late_request) {
  const auto overtaken = [this](const WebRequest& put) {
    old.try_lock().value();
    return proxy.forward(put);
  };
  proxy.intercept(is_key_put, overtaken);
  BOOST_TEST(proxied.finds_busy("deploy"));
  BOOST_TEST_REQUIRE(keys().size() == 1U);
  BOOST_TEST(bucket.get(keys().front()).value() == "the old Action");
}

BOOST_AUTO_TEST_CASE(we_wait_out_the_whole_expiry_of_one_whose_clock_is_slow) {
  const auto before = std::chrono::steady_clock::now();
  BOOST_TEST_REQUIRE(OldAction(bucket, -2s).try_lock(3s).has_value());
  BOOST_TEST(classic.gets_soon("deploy"));
  BOOST_TEST((std::chrono::steady_clock::now() - before >= 2990ms));
}

BOOST_AUTO_TEST_CASE(one_whose_clock_is_fast_gets_in_only_after_our_command_is_stopped) {
  Contender holder(classic, {"--expires=2s", "deploy"});
  const auto command = holder.command_pid();
  BOOST_TEST(eventually([&] { return OldAction(bucket, 2s).try_lock().has_value(); }));
  BOOST_TEST(!process_alive(command));
}

BOOST_AUTO_TEST_CASE(a_renewed_hold_excludes_it_and_is_released_by_the_first_key) {
  Contender holder(both, {short_lease_option, "deploy"});
  const auto key = holder.key();
  BOOST_TEST_REQUIRE(eventually([&] {
    BOOST_TEST_REQUIRE(!old.try_lock());
    return !bucket.get(key);
  }));
  // By a URL that does not say that there is a classic half.
  BOOST_TEST(LockClient(bucket.store_url()).call({"release", key}).exited(0));
  BOOST_TEST(holder.wait().exited(exit_lost));
  BOOST_TEST(keys().empty());
}

BOOST_AUTO_TEST_CASE(slots_and_shared_holders_coexist_and_all_keep_it_out) {
  for (const auto* option : {"--slots=2", "--shared"}) {
    const auto first = both.acquire({"-n", option, "deploy"});
    const auto second = both.acquire({"-n", option, "deploy"});
    BOOST_TEST(both.call({"release", first}).exited(0));
    BOOST_TEST(!old.try_lock());
    BOOST_TEST(classic.finds_busy("deploy"));
    BOOST_TEST(both.call({"release", second}).exited(0));
    const auto theirs = old.try_lock().value();
    BOOST_TEST(both.call({"acquire", "-n", option, "deploy"}).exited(exit_busy));
    bucket.remove(theirs);
  }
}

BOOST_AUTO_TEST_CASE(a_waiter_puts_nothing_in_its_way) {
  const auto key = old.try_lock().value();
  Contender waiter(proxied, {"deploy"});
  BOOST_TEST_REQUIRE(eventually([&] { return proxy.requests().size() >= 4; }));
  BOOST_TEST(proxy.count(with_method("PUT")) == 0);
  bucket.remove(key);
  BOOST_TEST(waiter.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(what_our_dead_holders_left_is_removed) {
  const auto left_behind = classic.acquire({"--expires=1s", "deploy"});
  BOOST_TEST_REQUIRE(bucket.get(left_behind).has_value());
  BOOST_TEST(classic.gets_soon("deploy"));
  BOOST_TEST(keys().empty());
}

BOOST_AUTO_TEST_CASE(a_holder_is_seen_behind_a_page_of_expired_keys_and_neighbours_stay) {
  const auto key = old.try_lock().value();
  for (int number = 0; number < 1000; ++number)
    bucket.put(fmt::format("deploy.1700000000000.00000000-0000-4000-8000-{:012}.1700000900000", number));
  for (const auto* neighbour : {"deploy.log", "deploy.a.b.c", "deploy.1.2.3.4"}) bucket.put(neighbour);
  BOOST_TEST(both.finds_busy("deploy"));
  bucket.remove(key);
  BOOST_TEST(both.finds_free("deploy"));
  BOOST_TEST(keys().size() == 1003U);
}

BOOST_AUTO_TEST_CASE(only_a_name_that_keys_cannot_carry_is_hashed) {
  for (const auto& name : Words{"CI build/größe+1", "v1.2/a.", "100%", std::string(190, 'x')}) {
    BOOST_TEST(bucket.get(classic.acquire({name})).has_value(), name);
  }
  const auto hashed = classic.call({"acquire", "a//b"});
  BOOST_TEST(hashed.out.starts_with("a//b."));
  BOOST_TEST(mentions(hashed.err, "aws-s3-lock-action will not see"));
}

BOOST_AUTO_TEST_CASE(an_uncontended_run_with_both_halves_is_eight_requests) {
  BOOST_TEST_REQUIRE(both.finds_free("deploy"));
  BOOST_TEST(LockClient(bucket.store_url_via(proxy.url()) + "&protocol=both").finds_free("deploy"));
  BOOST_TEST(proxy.requests().size() == 8U);
  BOOST_TEST(proxy.connections() == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
