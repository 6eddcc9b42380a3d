// A program that uses the library ends through `exit`, perhaps while a login is still going on.
#include <sys/wait.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <cstdlib>

#include "net/digest.h"
#include "os/system.h"
#include "stores/sql/login.h"
#include "support/descriptor.h"
#include "support/launch.h"

namespace holdfast::testing {
namespace {

std::unique_ptr<SqlConnection> use_openssl_and_hang() {
  sha256("login");
  for (;;) pause();
}

void exit_by_whether_openssl_works() {
  try {
    _exit(to_hex(sha256("abc")).starts_with("ba7816bf") ? EXIT_SUCCESS : EXIT_FAILURE);
  } catch (const Error&) {
    _exit(EXIT_FAILURE);
  }
}

[[noreturn]] void exit_during_a_login() {
  // The first handler to be registered is the last to run.
  std::atexit(exit_by_whether_openssl_works);
  try {
    connect_within("the server", real_clock().now() + 100ms, use_openssl_and_hang);
  } catch (const Error&) {
    std::exit(EXIT_FAILURE);
  }
  _exit(EXIT_FAILURE);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(late_login)

BOOST_AUTO_TEST_CASE(openssl_still_works_after_the_exit_handlers) {
  const pid_t program = must_succeed(fork(), "fork");
  if (program == 0) exit_during_a_login();
  int status = 0;
  waitpid(program, &status, 0);
  BOOST_TEST(exit_code_in(status) == EXIT_SUCCESS);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
