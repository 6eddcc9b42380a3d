// The C++ library, on each store.
#include <atomic>
#include <future>

#include "holdfast/holdfast.h"
#include "stores/conformance.h"
#include "support/changed_environment.h"

namespace holdfast::testing {

CONFORMANCE_CASE(threads_exclude_each_other_and_the_cli, can::lock) {
  const ChangedEnvironment credentials(client.env());
  const Store library(client.store_url());
  std::atomic<int> inside = 0;
  const auto is_alone = [&] {
    bool alone = false;
    const auto work = [&](Guard& guard) {
      alone = ++inside == 1 && guard.refresh();
      --inside;
    };
    return library.with_lock("deploy", patience, work) && alone;
  };

  auto first = library.try_lock("deploy");
  BOOST_TEST_REQUIRE(first.has_value());
  BOOST_TEST(!library.try_lock("deploy"));
  BOOST_TEST(client.finds_busy("deploy"));
  std::vector<std::future<bool>> threads(3);
  for (auto& thread : threads) thread = std::async(std::launch::async, is_alone);
  BOOST_TEST(first->release());
  for (auto& thread : threads) BOOST_TEST(thread.get());
  BOOST_TEST(client.finds_free("deploy"));
}

}  // namespace holdfast::testing
