#include "support/self_signed.h"

#include "support/process.h"

namespace holdfast::testing {

SelfSigned::SelfSigned() {
  const auto made =
      run_process({"openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
                   "ec_paramgen_curve:P-256", "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
                   "-keyout", folder / "private.key", "-out", file});
  BOOST_TEST_REQUIRE(made.exited(0));
  BOOST_TEST_REQUIRE(run_process({"openssl", "rehash", folder.path()}).exited(0));
}

}  // namespace holdfast::testing
