#include "stores/conformance.h"
#include "support/git_server.h"

namespace holdfast::testing {

class RepositoryUnderTest : public StoreUnderTest {
public:
  LockClient client() const override { return LockClient(repository_.store_url()); }
  void check_what_is_left() const override { BOOST_TEST(repository_.is_sound()); }

private:
  TestRepository repository_ = GitServer::shared().new_repository();
};

const StoreFixture git_fixture({.name = "git",
                                .scheme = "git+http",
                                .abilities = can::everything,
                                .programs = {"git", "lighttpd"},
                                .make = make_store<RepositoryUnderTest>});

}  // namespace holdfast::testing
