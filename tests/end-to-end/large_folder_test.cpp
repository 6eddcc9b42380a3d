#include <sys/inotify.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include <array>

#include "support/folder_store.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(large_folder, FolderStore)

/// Reading a folder's entries is an access to the folder itself.
bool was_listed(const OpenFd& notifications) {
  alignas(inotify_event) std::array<char, 65536> block{};
  const ssize_t size = read(notifications.get(), block.data(), block.size());
  for (const char* next = block.data(); next < block.data() + std::max<ssize_t>(size, 0);) {
    const auto* event = reinterpret_cast<const inotify_event*>(next);
    if ((event->mask & IN_ISDIR) != 0) return true;
    next += sizeof(inotify_event) + event->len;
  }
  return false;
}

BOOST_AUTO_TEST_CASE(taking_and_releasing_a_lock_does_not_list_the_folder) {
  const OpenFd notifications(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  BOOST_TEST_REQUIRE(inotify_add_watch(notifications.get(), folder.path().c_str(), IN_ACCESS) >= 0);
  for (int time = 0; time < 2; ++time) BOOST_TEST(client.finds_free("deploy"));
  BOOST_TEST(!was_listed(notifications));
  BOOST_TEST(client.call({"status"}).exited(0));
  BOOST_TEST(was_listed(notifications));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
