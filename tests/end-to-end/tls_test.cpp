// TLS is always verified, and a private authority can be trusted in each of the usual ways.
#include <boost/test/unit_test.hpp>

#include "support/lock_client.h"
#include "support/minio.h"
#include "support/needs.h"
#include "support/self_signed.h"
#include "support/text.h"

namespace holdfast::testing {

struct BucketOverTls {
  Finished try_with(const EnvChanges& env) const {
    return LockClient(bucket.store_url(), env).try_lock("deploy");
  }

  SelfSigned certificate;
  Minio minio{certificate.folder.path()};
  TestBucket bucket = minio.new_bucket();
};

BOOST_FIXTURE_TEST_SUITE(tls, BucketOverTls, *needs("minio") * needs("openssl"))

BOOST_AUTO_TEST_CASE(each_trust_variable_is_honoured) {
  for (const auto* variable : {"AWS_CA_BUNDLE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"}) {
    BOOST_TEST_CONTEXT(variable) { BOOST_TEST(try_with({{variable, certificate.file}}).exited(0)); }
  }
  BOOST_TEST(try_with({{"SSL_CERT_DIR", certificate.folder.path()}}).exited(0));
}

BOOST_AUTO_TEST_CASE(an_untrusted_server_is_refused_with_the_fix) {
  const SelfSigned another;
  for (const auto& env : {EnvChanges{}, EnvChanges{{"AWS_CA_BUNDLE", another.file}}}) {
    const auto result = try_with(env);
    BOOST_TEST(result.exit_code != 0);
    BOOST_TEST(mentions(result.err, "certificate"));
    BOOST_TEST(mentions(result.err, "AWS_CA_BUNDLE"));
  }
  BOOST_TEST(bucket.list().empty());
}

BOOST_AUTO_TEST_CASE(a_trusted_certificate_for_another_host_is_refused) {
  const auto by_name = "https://localhost" + minio.url().substr(minio.url().rfind(':'));
  const auto result =
      LockClient(bucket.store_url_via(by_name), {{"AWS_CA_BUNDLE", certificate.file}}).try_lock("deploy");
  BOOST_TEST(result.exit_code != 0);
  BOOST_TEST(mentions(result.err, "certificate"));
  BOOST_TEST(bucket.list().empty());
}

BOOST_AUTO_TEST_CASE(a_missing_bundle_is_named) {
  const auto result = try_with({{"AWS_CA_BUNDLE", certificate.folder / "absent.pem"}});
  BOOST_TEST(result.exit_code != 0);
  BOOST_TEST(mentions(result.err, "absent.pem"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
