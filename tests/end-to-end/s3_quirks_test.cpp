// What AWS and its look-alikes do that MinIO does not.
#include <boost/test/unit_test.hpp>

#include <atomic>

#include "support/gated_bucket.h"
#include "support/needs.h"
#include "support/text.h"
#include "support/wrong_clock.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(s3_quirks, GatedBucket, *needs("minio"))

using Verdict = std::optional<WebReply>;

bool has_quoted_etag(const WebRequest& request) { return request.header("if-match").starts_with('"'); }
bool has_unquoted_etag(const WebRequest& request) {
  return request.headers.contains("if-match") && !has_quoted_etag(request);
}
bool is_signed_for_ireland(const WebRequest& request) {
  return contains(request.header("authorization"), "/eu-west-1/s3/");
}

void expect_refusal_every_time(const LockClient& client, const std::string& problem) {
  for (int time = 0; time < 2; ++time) {
    const auto result = client.try_lock("deploy");
    BOOST_TEST(result.exited(exit_unusable));
    BOOST_TEST(mentions(result.err, problem));
    BOOST_TEST(mentions(result.err, "protocol=classic"));
  }
}

BOOST_AUTO_TEST_CASE(a_wrong_region_is_corrected_once_however_it_is_reported) {
  const WebHeaders region{{"x-amz-bucket-region", "eu-west-1"}};
  const std::vector<std::pair<WebReply, int>> refusals_and_costs{
      {{301, s3_refusal(301, "PermanentRedirect").body, region}, 1},
      {{307, "", region}, 1},
      {s3_refusal(400, "AuthorizationHeaderMalformed", "<Region>eu-west-1</Region>"), 1},
      {s3_refusal(400, "IllegalLocationConstraintException"), 2}};
  for (const auto& [refusal, cost] : refusals_and_costs) {
    GatedBucket abroad;
    abroad.guard_with([&region, reply = refusal](const WebRequest& request) -> Verdict {
      if (is_signed_for_ireland(request)) return std::nullopt;
      return request.method == "HEAD" ? WebReply{400, "", region} : reply;
    });
    BOOST_TEST(abroad.client().finds_free("deploy"));
    BOOST_TEST(abroad.proxy.count(std::not_fn(is_signed_for_ireland)) == cost);
  }
}

BOOST_AUTO_TEST_CASE(every_connection_uses_the_region_and_the_clock_that_one_has_learnt,
                     *needs_wrong_clock()) {
  guard_with([](const WebRequest& request) -> Verdict {
    if (is_signed_for_ireland(request)) return std::nullopt;
    return WebReply{301, "", {{"x-amz-bucket-region", "eu-west-1"}}};
  });
  const Words check{"check", "--verbose"};
  BOOST_TEST(occurrences(client({}, "&protocol=both").call(check).err, "The bucket is in") == 1);
  BOOST_TEST(proxy.count(std::not_fn(is_signed_for_ireland)) == 1);

  const ScratchDir work;
  work.write("made");
  const LockClient skewed(bucket.store_url(), wrong_clock("-3h"));
  const Finished shared = run_process(skewed.command({"once", "--path=made", "build", "--", "true"}),
                                      {.env = skewed.env(), .cwd = work.path()});
  BOOST_TEST(shared.exited(0));
  BOOST_TEST(occurrences(shared.err, "clock is off") == 1);
}

BOOST_AUTO_TEST_CASE(endless_redirects_are_an_error) {
  guard_with([](const WebRequest& request) {
    return WebReply{
        301, "", {{"x-amz-bucket-region", is_signed_for_ireland(request) ? "us-west-2" : "eu-west-1"}}};
  });
  const auto result = client().try_lock("deploy");
  BOOST_TEST(result.exited(exit_unusable));
  BOOST_TEST(mentions(result.err, "us-west-2"));
  BOOST_TEST(proxy.count(std::not_fn(is_signed_for_ireland)) == 1);
}

BOOST_AUTO_TEST_CASE(a_region_that_could_change_the_host_is_not_taken) {
  guard_with([](const WebRequest&) { return WebReply{301, "", {{"x-amz-bucket-region", "x.invalid/"}}}; });
  BOOST_TEST(client().try_lock("deploy").exited(exit_unusable));
  for (const auto& request : proxy.requests()) BOOST_TEST(omits(request.header("authorization"), "invalid"));
}

BOOST_AUTO_TEST_CASE(a_wrong_clock_is_corrected_once, *needs_wrong_clock()) {
  for (const char* offset : {"-3h", "+3h"}) {
    const LockClient skewed(bucket.store_url(), wrong_clock(offset));
    const auto result = skewed.call({"run", "--verbose", "deploy", "--", "true"});
    BOOST_TEST(result.exited(0));
    BOOST_TEST(occurrences(result.err, "-> 403") == 1);
    BOOST_TEST(mentions(result.err, "clock is off"));
  }
}

BOOST_AUTO_TEST_CASE(a_store_that_wants_unquoted_etags_excludes_and_is_seen_to_refuse_a_wrong_one) {
  guard_with([](const WebRequest& request) {
    return has_quoted_etag(request) ? Verdict(s3_refusal(412, "PreconditionFailed")) : Verdict();
  });
  const auto key = client().acquire({"deploy"});
  BOOST_TEST(
      proxy.count([](const WebRequest& put) { return put.header("if-match") == std::string(32, '0'); }) == 1);
  BOOST_TEST(client().finds_busy("deploy"));
  BOOST_TEST(client().call({"release", key}).exited(0));
  const int quoted_before = proxy.count(has_quoted_etag);
  BOOST_TEST(client().finds_free("deploy"));
  BOOST_TEST(proxy.count(has_quoted_etag) == quoted_before + 1);
}

BOOST_AUTO_TEST_CASE(a_lost_race_does_not_change_the_form_of_etags) {
  const LockClient rival(bucket.store_url());
  BOOST_TEST_REQUIRE(rival.finds_free("deploy"));
  guard_with([&rival, raced = std::make_shared<std::atomic_bool>()](const WebRequest& request) {
    if (request.method == "PUT" && !raced->exchange(true)) rival.try_lock("deploy");
    return Verdict();
  });
  const auto result = client().call({"run", "--verbose", "deploy", "--", "true"});
  BOOST_TEST(mentions(result.err, "-> 412"));
  BOOST_TEST(result.exited(0));
  BOOST_TEST(proxy.count(has_unquoted_etag) == 0);
}

BOOST_AUTO_TEST_CASE(a_store_that_refuses_quoted_etags_and_ignores_others_is_refused) {
  guard_with([](WebRequest& request) {
    if (has_quoted_etag(request)) return Verdict(s3_refusal(412, "PreconditionFailed"));
    request.headers.erase("if-match");
    return Verdict();
  });
  expect_refusal_every_time(client(), "takes a wrong one");
}

BOOST_AUTO_TEST_CASE(a_store_that_refuses_every_etag_is_refused_without_looping) {
  guard_with([](const WebRequest& request) {
    return request.headers.contains("if-match") ? Verdict(s3_refusal(412, "PreconditionFailed")) : Verdict();
  });
  expect_refusal_every_time(client(), "with and without quote marks");
}

BOOST_AUTO_TEST_CASE(a_store_that_ignores_either_condition_is_refused) {
  for (const std::string ignored : {"if-match", "if-none-match"}) {
    GatedBucket careless;
    careless.guard_with([ignored](WebRequest& request) {
      if (request.method == "PUT") request.headers.erase(ignored);
      return Verdict();
    });
    expect_refusal_every_time(careless.client(), ignored);
  }
}

BOOST_AUTO_TEST_CASE(a_store_that_does_not_implement_conditions_is_refused) {
  guard_with([](const WebRequest& request) {
    return request.method == "PUT" ? Verdict(s3_refusal(501, "NotImplemented")) : Verdict();
  });
  expect_refusal_every_time(client(), "conditional writes");
}

BOOST_AUTO_TEST_CASE(a_write_that_fails_for_now_is_made_again) {
  BOOST_TEST_REQUIRE(LockClient(bucket.store_url()).finds_free("deploy"));
  const WebHeaders etag{{"etag", "\"1\""}};
  for (const auto& failure :
       {s3_refusal(409, "ConditionalRequestConflict"), WebReply{429}, s3_refusal(503, "SlowDown"),
        s3_refusal(400, "RequestTimeout"), WebReply{200, s3_refusal(200, "Unheard").body, etag},
        WebReply{200, "<Error><Co", etag}}) {
    FaultProxy failing(bucket.endpoint());
    failing.answer(with_method("PUT"), failure);
    const LockClient caller(bucket.store_url_via(failing.url()));
    const auto key = caller.acquire({"deploy"});
    BOOST_TEST(mentions(bucket.get("deploy@holdfast").value(), split(key, '.').at(2)));
    failing.answer(with_method("PUT"), failure);
    BOOST_TEST(caller.call({"release", key}).exited(0));
    BOOST_TEST(caller.finds_free("deploy"));
    BOOST_TEST(failing.faults() == 2);
  }
}

BOOST_AUTO_TEST_CASE(a_lock_needs_only_get_and_put) {
  permit_only({"s3:GetObject", "s3:PutObject"});
  // MinIO owns up to a missing key all the same.
  guard_with([this](const WebRequest& request) {
    const WebReply reply = pass(request);
    return reply.status == 404 ? s3_refusal(403, "AccessDenied") : reply;
  });
  const auto result = client().call({"run", "--verbose", "new", "--", "true"});
  BOOST_TEST(result.exited(0));
  BOOST_TEST(mentions(result.err, "-> 403"));
}

BOOST_AUTO_TEST_CASE(a_record_that_is_deleted_under_a_write_is_made_anew) {
  BOOST_TEST_REQUIRE(LockClient(bucket.store_url()).finds_free("deploy"));
  FaultProxy tidying(bucket.endpoint());
  tidying.intercept(with_method("PUT"), [this](const WebRequest&) {
    bucket.remove("deploy@holdfast");
    return s3_refusal(404, "NoSuchKey");
  });
  LockClient(bucket.store_url_via(tidying.url())).acquire({"deploy"});
  BOOST_TEST(tidying.faults() == 1);
  BOOST_TEST(client().finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_denied_read_is_never_reported_as_a_free_lock) {
  const auto key = client().acquire({"deploy"});
  permit_only({"s3:PutObject"});
  BOOST_TEST(client().try_lock("deploy").exited(exit_denied));
  BOOST_TEST(client().call({"release", key}).exited(exit_denied));
  BOOST_TEST(client().call({"status", "deploy"}).exited(exit_denied));
  BOOST_TEST(LockClient(bucket.store_url()).finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(every_write_has_a_checksum_and_the_encryption_that_was_asked_for) {
  BOOST_TEST(client({}, "&kms-key=alias/locks").finds_free("deploy"));
  for (const auto& request : proxy.requests()) {
    const bool writes = request.method == "PUT";
    BOOST_TEST(request.headers.contains("content-md5") == writes);
    BOOST_TEST(request.header("x-amz-server-side-encryption") == (writes ? "aws:kms" : ""));
    BOOST_TEST(request.header("x-amz-server-side-encryption-aws-kms-key-id") ==
               (writes ? "alias/locks" : ""));
  }
  BOOST_TEST(client({}, "&sse=aes256").finds_free("deploy"));
  BOOST_TEST(proxy.requests().back().header("x-amz-server-side-encryption") == "AES256");
  BOOST_TEST(client({}, "&sse=true").try_lock("deploy").exited(exit_usage));
  BOOST_TEST(client({}, "&sse=AES256&kms-key=k").try_lock("deploy").exited(exit_usage));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
