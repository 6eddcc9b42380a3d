#include "beside-windows/both_systems.h"
#include "support/minio.h"
#include "support/self_signed.h"
#include "support/sql_servers.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(certificates)

BOOST_AUTO_TEST_CASE(a_server_is_trusted_by_a_named_file_or_by_the_root_store_and_not_otherwise) {
  const SelfSigned certificate;
  const Minio minio(certificate.folder.path());
  const std::string url = minio.new_bucket().store_url();
  const Finished refused = try_on_windows(LockClient(url), "deploy");
  BOOST_TEST(refused.exit_code != 0);
  BOOST_TEST(mentions(refused.err, "certificate"));
  BOOST_TEST(try_on_windows(LockClient(url, {{"AWS_CA_BUNDLE", certificate.file}}), "deploy").exited(0));

  BOOST_TEST_REQUIRE(run_process({"wine", "work", "trust", certificate.file}).exited(0));
  BOOST_TEST(try_on_windows(LockClient(url), "deploy").exited(0));
}

BOOST_AUTO_TEST_CASE(a_database_is_verified, *needs_sql_servers()) {
  const SelfSigned stranger;
  for (const auto& [url, certificate] :
       {std::pair{Postgres::shared().new_database().url("sslmode=verify-full&sslrootcert="),
                  Postgres::shared().certificate()},
        {Mariadb::shared().new_database().url("ssl-mode=verify_identity&ssl-ca="),
         Mariadb::shared().certificate()}}) {
    BOOST_TEST(try_on_windows(LockClient(url + certificate), "deploy").exited(0));
    BOOST_TEST(try_on_windows(LockClient(url + stranger.file), "deploy").exited(exit_unusable));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
