#include "os/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <boost/test/unit_test.hpp>

#include <future>

#include "os/folder_watch.h"
#include "os/posix/descriptor.h"
#include "support/kept_log.h"
#include "support/scratch_dir.h"

namespace holdfast::testing {

struct ScratchFolder {
  std::optional<std::string> replace(const std::string& bytes, const std::string& seen,
                                     Duration time = 10s) const {
    return folder.replace("record", bytes, seen, real_clock().now() + time);
  }

  KeptLog log;
  ScratchDir scratch;
  Folder folder{scratch / "new/locks", log.runtime};
};

BOOST_FIXTURE_TEST_SUITE(folder, ScratchFolder)

BOOST_AUTO_TEST_CASE(only_the_current_version_can_be_replaced) {
  BOOST_TEST(!folder.read("record"));
  const auto first = replace("1", "").value();
  BOOST_TEST(folder.read("record")->version == first);
  BOOST_TEST(!replace("2", ""));
  BOOST_TEST(replace("3", first).has_value());
  BOOST_TEST(!replace("4", first));
  BOOST_TEST(folder.read("record")->bytes == "3");
}

BOOST_AUTO_TEST_CASE(writers_that_do_not_wait_their_turn_lose_no_update) {
  BOOST_TEST_REQUIRE(replace("0", "").has_value());
  const auto count_up = [&] {
    int applied = 0;
    for (int attempt = 0; attempt < 150; ++attempt) {
      const auto seen = folder.read("record").value();
      if (replace(std::to_string(std::stoi(seen.bytes) + 1), seen.version, 0s)) ++applied;
    }
    return applied;
  };
  std::array<std::future<int>, 4> writers;
  for (auto& writer : writers) writer = std::async(std::launch::async, count_up);
  int applied = 0;
  for (auto& writer : writers) applied += writer.get();
  BOOST_TEST(applied > 0);
  BOOST_TEST(folder.read("record")->bytes == std::to_string(applied));
}

BOOST_AUTO_TEST_CASE(a_frozen_writer_blocks_nobody_and_has_nothing_left_to_rename) {
  const auto version = replace("1", "").value();
  const Descriptor turn(open(folder.path_of("record").c_str(), O_RDONLY | O_CLOEXEC));
  BOOST_TEST_REQUIRE(flock(turn.get(), LOCK_EX) == 0);
  scratch.write("new/locks/record.staged-0", "stale");

  BOOST_TEST(replace("2", version).has_value());
  BOOST_TEST(!scratch.has("new/locks/record.staged-0"));
}

BOOST_AUTO_TEST_CASE(a_writer_that_has_its_turn_still_revokes_one_that_began_without) {
  const auto version = replace("1", "").value();
  const auto marker = "new/locks/record.begun-" + version.substr(version.rfind('-') + 1);
  for (const std::string& left :
       std::vector<std::string>{marker, "new/locks/record.begun-past", "new/locks/record.staged-0"})
    scratch.write(left);

  BOOST_TEST(replace("2", version).has_value());
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(whoever_may_write_to_the_folder_can_read_a_record) {
  using std::filesystem::perms;
  const auto version = replace("1", "").value();
  std::filesystem::permissions(folder.path(), perms::owner_all | perms::group_all);
  const mode_t usual = umask(077);
  BOOST_TEST(replace("2", version).has_value());
  umask(usual);
  BOOST_TEST((std::filesystem::status(folder.path_of("record")).permissions() == perms(0640)));
}

BOOST_AUTO_TEST_CASE(a_watch_tells_of_changes_to_its_own_file_only) {
  BOOST_TEST(!FolderWatch::open(folder.path()));
  const auto version = replace("1", "").value();
  const auto watch = FolderWatch::open(folder.path());
  BOOST_TEST_REQUIRE(!!watch);
  const auto changed = watch->changes_to("record");
  watch->reset("record");
  BOOST_TEST(folder.replace("other", "1", "", never).has_value());
  BOOST_TEST(!changed->is_set());
  BOOST_TEST(replace("2", version).has_value());
  BOOST_TEST(changed->is_set());
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace holdfast::testing
