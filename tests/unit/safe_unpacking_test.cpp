// Unpacking is safe at every moment, whatever is there and whoever else is unpacking.
#include <fmt/format.h>

#include <atomic>
#include <future>

#include "os/file_tree.h"
#include "os/work_folder.h"
#include "support/needs.h"
#include "support/text.h"
#include "unit/refusal.h"
#include "unit/workspaces.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(safe_unpacking, Workspaces)

BOOST_AUTO_TEST_CASE(nothing_changes_wherever_it_is_stopped) {
  for (int file = 0; file < 5; ++file)
    source.write(fmt::format("dist/{}/app", file), std::string(file << 19, 'n'));
  outer.write("work/dist/4/app", "old");
  const std::string archive = pack("dist");
  int stops = 0;
  for (;; ++stops) {
    int pulses = 0;
    const auto pulse = [&] {
      if (pulses++ == stops) throw Error(Fault::usage, "Stopped.");
    };
    if (refusal_of([&] { unpack(archive, "dist", {.pulse = pulse}); }) != "Stopped.") break;
    BOOST_TEST_REQUIRE(
        run_process({"find", "work", "-type", "f", "-printf", "%s+"}, {.cwd = outer.path()}).out.size() ==
        4U);
    BOOST_TEST_REQUIRE(outer.read("work/dist/4/app") == "old");
  }
  BOOST_TEST(stops > 10);
  BOOST_TEST(file_size(outer / "work/dist/4/app") == 2U << 20U);
}

BOOST_AUTO_TEST_CASE(an_archive_that_fails_its_check_changes_nothing) {
  source.write("kept", "new");
  const auto verify = [] { throw Error(Fault::usage, "Damaged."); };
  BOOST_TEST(refusal_of([&] { unpack(pack("kept"), "kept", {.verify = verify}); }) == "Damaged.");
  BOOST_TEST(outer.read("work/kept") == "");
  BOOST_TEST((names_in(outer / "work") == Words{"kept"}));
}

BOOST_AUTO_TEST_CASE(an_old_file_is_replaced_and_never_written_to) {
  create_directory(outer / "work/dist");
  create_hard_link(outer / "outside/victim", outer / "work/dist/app");
  source.write("dist/app", "new");
  unpack(pack("dist"), "dist");
  BOOST_TEST(outer.read("work/dist/app") == "new");
  BOOST_TEST(outer.read("outside/victim") == "untouched");
}

BOOST_AUTO_TEST_CASE(a_file_and_a_folder_can_take_each_others_place_unless_files_would_be_lost) {
  source.write("dist/folder/inside", "new");
  source.write("dist/file", "new");
  outer.write("work/dist/folder", "old");
  outer.write("work/dist/file/precious");
  outer.write("work/dist/other", "stays");
  const std::string archive = pack("dist");
  BOOST_TEST(mentions(refusal_of([&] { unpack(archive, "dist"); }, Fault::unusable), "not empty"));
  BOOST_TEST(outer.read("work/dist/folder") == "old");
  remove(outer / "work/dist/file/precious");
  unpack(archive, "dist");
  BOOST_TEST(outer.read("work/dist/folder/inside") + outer.read("work/dist/file") == "newnew");
  BOOST_TEST(outer.read("work/dist/other") == "stays");
}

BOOST_AUTO_TEST_CASE(new_files_get_the_group_that_their_folder_hands_down, *needs_other_users()) {
  source.write("dist/new/app");
  const auto in_work = [&](const char* script) {
    return run_process({"sh", "-ec", script}, {.cwd = outer / "work"});
  };
  BOOST_TEST_REQUIRE(in_work("mkdir dist; chgrp 1234 dist; chmod g+s dist").exited(0));
  unpack(pack("dist/new"), "dist/new");
  BOOST_TEST(in_work("stat -c %g dist/new dist/new/app; ls -A dist").out == "1234\n1234\nnew\n");
}

BOOST_AUTO_TEST_CASE(the_leftovers_of_a_killed_process_are_removed_and_those_of_a_live_one_are_not) {
  const auto live = WorkFolder::create_in(outer / "work");
  outer.write("work/.holdfast-unpacking-killed/files/half");
  source.write("dist/.holdfast-unpacking-killed/files/half");
  BOOST_TEST(packed_names("dist") == "dist/");
  unpack(pack("dist"), "dist");
  BOOST_TEST(!outer.has("work/.holdfast-unpacking-killed"));
  BOOST_TEST(std::filesystem::exists(live->path()));
}

BOOST_AUTO_TEST_CASE(several_at_once_all_succeed_and_a_reader_sees_only_whole_files) {
  const std::string content(200'000, 'x');
  for (int file = 0; file < 20; ++file) source.write(fmt::format("dist/{}/{}", file % 4, file), content);
  const std::string archive = pack("dist");
  for (int round = 0; round < 10; ++round) {
    remove_all(outer / "work/dist");
    const auto unpack_and_read = [&] {
      unpack(archive, "dist");
      int whole = 0;
      for (const auto& entry : std::filesystem::recursive_directory_iterator(outer / "work/dist"))
        whole += entry.is_regular_file() && read_file(entry.path()) == content ? 1 : 0;
      return whole;
    };
    std::vector<std::future<int>> callers(4);
    for (auto& caller : callers) caller = std::async(std::launch::async, unpack_and_read);
    for (auto& caller : callers) BOOST_TEST(caller.get() == 20);
  }
  Words left = names_in(outer / "work").value();
  std::ranges::sort(left);
  BOOST_TEST((left == Words{"dist", "kept"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
