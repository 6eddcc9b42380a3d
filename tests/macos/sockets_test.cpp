// Listening by name on a socket in this user's folder.
#include <fcntl.h>
#include <unistd.h>
#include <boost/test/unit_test.hpp>

#include "github/actions_log.h"
#include "os/connection.h"
#include "os/macos/socket_folder.h"
#include "os/posix/descriptor.h"
#include "os/system.h"
#include "support/changed_environment.h"
#include "support/needs.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

struct SocketName {
  SocketName() = default;
  SocketName(const SocketName&) = delete;
  SocketName& operator=(const SocketName&) = delete;
  ~SocketName() { unlink(file.c_str()); }

  /// Listens and stops, and returns a copy of the socket as a guard would have it.
  [[nodiscard]] Descriptor leave_to_a_guard() const {
    const Listener listener(name);
    return Descriptor(fcntl(descriptor_of(listener.anchors().at(0)), F_DUPFD_CLOEXEC, 0));
  }

  void make_old() const { last_write_time(file, last_write_time(file) - 7 * 24h); }

  ActionsLog log{false};
  /// It is as long as any that Holdfast uses.
  std::string name = "holdfast-guard-" + real_runtime(log).random.uuid();
  std::filesystem::path file = socket_folder() + "/" + name;
};

BOOST_FIXTURE_TEST_SUITE(sockets, SocketName)

BOOST_AUTO_TEST_CASE(the_path_is_short_and_does_not_depend_on_tmpdir) {
  constexpr std::size_t longest_path_on_macos = 103;
  constexpr std::size_t digits_of_largest_user_id = 10;
  BOOST_TEST(file.string().size() + digits_of_largest_user_id <= longest_path_on_macos);
  Listener listener(name);
  const ChangedEnvironment elsewhere({{"TMPDIR", "/nowhere"}, {"HOME", "/nowhere"}});
  BOOST_TEST(Connection::to(name).has_value());
  BOOST_TEST(listener.accept().has_value());
}

BOOST_AUTO_TEST_CASE(a_listener_removes_its_file) {
  BOOST_TEST(Listener(name).handles().size() == 1U);
  BOOST_TEST(!exists(file));
}

BOOST_AUTO_TEST_CASE(callers_wait_for_as_long_as_a_guard_has_the_socket) {
  Descriptor guards = leave_to_a_guard();
  auto caller = Connection::to(name);
  BOOST_TEST_REQUIRE(caller.has_value());
  BOOST_TEST(!caller->closed());
  guards = Descriptor();
  BOOST_TEST(caller->closed());
  BOOST_TEST(!Connection::to(name));
}

BOOST_AUTO_TEST_CASE(a_dead_socket_is_replaced_and_a_live_one_is_not_disturbed) {
  BOOST_TEST(!!leave_to_a_guard());
  BOOST_TEST_REQUIRE(exists(file));
  Listener listener(name);
  BOOST_CHECK_THROW(Listener{name}, Error);
  BOOST_TEST(!listener.accept());
  BOOST_TEST(Connection::to(name).has_value());
}

BOOST_AUTO_TEST_CASE(an_old_socket_is_removed_only_if_it_is_dead) {
  const SocketName live;
  Listener listener(live.name);
  BOOST_TEST(!!leave_to_a_guard());
  make_old();
  live.make_old();
  const SocketName next;
  const Listener sweeper(next.name);
  BOOST_TEST(!exists(file));
  BOOST_TEST(exists(live.file));
  BOOST_TEST(!listener.accept());
}

BOOST_AUTO_TEST_CASE(a_name_that_does_not_fit_reaches_nobody) {
  const Listener listener(name);
  for (const std::string& unfit : {"./" + name, name + std::string(100, 'x')}) {
    BOOST_TEST(!Connection::to(unfit));
    BOOST_CHECK_THROW(Listener{unfit}, Error);
  }
}

BOOST_AUTO_TEST_CASE(a_link_or_a_folder_that_is_open_to_others_is_refused) {
  const ScratchDir place;
  require_private_folder(place / "own");
  create_directory_symlink(place / "own", place / "link");
  BOOST_CHECK_THROW(require_private_folder(place / "link"), Error);
  permissions(place / "own", std::filesystem::perms(0750));
  BOOST_CHECK_THROW(require_private_folder(place / "own"), Error);
}

BOOST_AUTO_TEST_CASE(another_users_folder_is_refused, *needs_other_users()) {
  const ScratchDir place;
  require_private_folder(place / "theirs");
  BOOST_TEST_REQUIRE(chown((place / "theirs").c_str(), 65534, 65534) == 0);
  BOOST_CHECK_THROW(require_private_folder(place / "theirs"), Error);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
