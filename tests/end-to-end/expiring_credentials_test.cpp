#include <boost/test/unit_test.hpp>

#include "support/credential_services.h"
#include "support/dynalite.h"
#include "support/needs.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(expiring_credentials, CredentialServices, *needs("minio"))

BOOST_AUTO_TEST_CASE(a_lock_outlives_several_refreshes) {
  lifetime = 2s;
  Contender holder(client(github_job()), {"--role-to-assume", locks_role, short_lease_option, "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  BOOST_TEST_REQUIRE(eventually([&] { return issued() >= 5; }));
  BOOST_TEST(LockClient(store.bucket.store_url()).finds_busy("deploy"));
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(form_field(requests_to("/sts").at(4), "WebIdentityToken") == "secret-jwt-5");
  BOOST_TEST(LockClient(store.bucket.store_url()).finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(credentials_that_expire_early_are_replaced_and_a_token_file_is_read_again) {
  folder.write("token", "first");
  Contender holder(client({{"AWS_WEB_IDENTITY_TOKEN_FILE", folder / "token"}, {"AWS_ROLE_ARN", locks_role}}),
                   {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  folder.write("token", "rotated");
  expire_all();
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(last_signer() == "sts-2");
  BOOST_TEST(form_field(requests_to("/sts").back(), "WebIdentityToken") == "rotated");
}

BOOST_AUTO_TEST_CASE(dynamodb_gets_the_same_corrections_of_clock_and_credentials, *needs("dynalite")) {
  const auto table = Dynalite::shared().new_table();
  FaultProxy proxy(table.endpoint());
  proxy.answer(any_request(), {400,
                               R"({"__type": "com.amazon.coral.service#InvalidSignatureException"})",
                               {{"date", "Fri, 24 May 2013 12:00:00 GMT"}}});
  proxy.answer(any_request(), {400, R"({"__type": "com.amazon.coral.service#ExpiredTokenException"})"});
  BOOST_TEST(LockClient(table.store_url_via(proxy.url()), without_keys(container())).finds_free("deploy"));
  BOOST_TEST(signer_of(proxy.requests().back()) == "container-2");
  BOOST_TEST(proxy.requests().back().header("x-amz-date").starts_with("20130524T12"));
}

BOOST_AUTO_TEST_CASE(the_lease_is_long_only_where_credentials_cannot_be_refreshed) {
  const auto log_with = [&](const EnvChanges& env) {
    return client(env).call({"run", "deploy", "--", "true"}).err;
  };
  const std::string temporary = "aws_access_key_id = a\naws_secret_access_key = b\naws_session_token = c\n";
  BOOST_TEST(mentions(log_with(container()), "lease 1m"));
  configure("[default]\n" + temporary);
  BOOST_TEST(mentions(log_with({}), "lease 15m"));
  configure("[profile base]\n" + temporary + "[default]\nsource_profile = base\nrole_arn = " + locks_role);
  BOOST_TEST(mentions(log_with({}), "lease 15m"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
