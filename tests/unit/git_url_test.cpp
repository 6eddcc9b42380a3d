// What people type for a git store. Opening a store sends nothing.
#include <boost/test/unit_test.hpp>

#include "os/system.h"
#include "stores/schemes.h"
#include "stores/store_secrets.h"
#include "support/changed_environment.h"
#include "support/kept_log.h"
#include "support/text.h"
#include "unit/refusal.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(git_url)

std::string label_of(const std::string& store) {
  KeptLog log;
  return open_store_parts(store, {}, real_runtime(log)).label;
}

std::string refusal_for(const std::string& store) {
  return refusal_of([&] { label_of(store); });
}

BOOST_AUTO_TEST_CASE(every_spelling_names_one_store) {
  const ChangedEnvironment job(
      {{"GITHUB_SERVER_URL", "https://github.com/"}, {"GITHUB_REPOSITORY", "acme/shop"}});
  for (const char* store :
       {"github", " GitHub\r\n", "git+https://github.com/acme/shop.git",
        "GIT+HTTPS://GitHub.com:443//acme/shop/", "git+https://github.com/acme/shop.git/"})
    BOOST_TEST(label_of(store) == "git+https://github.com/acme/shop");
  BOOST_TEST(mentions(refusal_for("acme/shop"), "write `github`"));
  BOOST_TEST(mentions(refusal_for("github://"), "write only `github`"));
}

BOOST_AUTO_TEST_CASE(outside_a_job_github_is_refused_with_the_url_to_use) {
  BOOST_TEST(mentions(refusal_for("github"), "git+https://github.com/OWNER/REPO"));
}

BOOST_AUTO_TEST_CASE(a_pasted_remote_is_refused_with_its_own_form) {
  for (const char* remote :
       {"https://github.com/acme/shop", "https://github.com/acme/shop.git", "git@github.com:acme/shop.git",
        "ssh://git@github.com:22/acme/shop.git", "git+ssh://git@github.com/acme/shop",
        "git://github.com/acme/shop", "github.com/acme/shop",
        "https://github.com/acme/shop/tree/main?tab=readme", "https://hunter2@github.com/acme/shop",
        "https://ci:hunter2/x@github.com/acme/shop.git"}) {
    BOOST_TEST_INFO_SCOPE(remote);
    BOOST_TEST(refusal_for(remote).ends_with("write git+https://github.com/acme/shop."));
    BOOST_TEST(omits(refusal_for(remote), "hunter2"));
  }
  BOOST_TEST(mentions(refusal_for("http://code.corp:3000/a/b/c.git"), "git+http://code.corp:3000/a/b/c."));
  BOOST_TEST(mentions(refusal_for("https://code.corp/a/b"), "git+https://HOST/OWNER/REPO"));
  // A step would otherwise hide the host and the repository in that advice.
  BOOST_TEST(find_store_secrets("git@github.com:acme/shop.git").words.empty());
}

BOOST_AUTO_TEST_CASE(another_stores_url_is_not_taken_for_a_remote) {
  BOOST_TEST(omits(refusal_for("https://locks.nyc3.digitaloceanspaces.com/team"), "That is a git remote"));
  BOOST_TEST(mentions(refusal_for("/srv/locks.git"), "file:///srv/locks.git"));
}

BOOST_AUTO_TEST_CASE(a_url_with_a_token_is_refused_and_the_token_is_not_shown) {
  for (const char* store :
       {"git+https://hunter2@github.com/acme/shop", "git+https://ci:hunter2@github.com/acme/shop"}) {
    BOOST_TEST(mentions(refusal_for(store), "HOLDFAST_GIT_TOKEN"));
    BOOST_TEST(omits(refusal_for(store), "hunter2"));
  }
}

BOOST_AUTO_TEST_CASE(a_url_that_names_no_repository_or_more_than_one_is_refused) {
  for (const char* store :
       {"git+https://github.com", "git+https:///acme/shop", "git+https://github.com:acme/shop",
        "git+https://github.com/acme/../shop", "git+https://github.com/acme/.git",
        "git+https://github.com/acme/shop@main", "git+https://github.com/acme/shop#main"})
    BOOST_TEST(mentions(refusal_for(store), "git+https://HOST/OWNER/REPO"), store);
  BOOST_TEST(mentions(refusal_for("git+https://github.com/acme/shop?protocol=both"), "no protocol"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
