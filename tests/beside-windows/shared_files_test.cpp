#include "beside-windows/both_systems.h"
#include "support/minio.h"
#include "support/text.h"

namespace holdfast::testing {

struct TwoWorkspaces {
  Finished once_on_linux(const std::string& key, const std::string& paths = "out") const {
    return run_process(client.command({"once", "--path", paths, key, "--", "true"}),
                       {.cwd = on_linux.path()});
  }

  Finished once_on_windows(const std::string& key, const std::string& paths = "out") const {
    return run_process(on_windows(client, {"once", "--path", paths, key, "--", "work"}),
                       {.cwd = windows.path()});
  }

  LockClient client{Minio::shared().new_bucket().store_url()};
  ScratchDir on_linux;
  ScratchDir windows;
};

BOOST_FIXTURE_TEST_SUITE(shared_files, TwoWorkspaces)

const Words awkward_files{"out/größe 锁😀/é.txt", "out/[id].js",
                          "out/" + std::string(200, 'x') + "/" + std::string(200, 'y')};

void fill(const ScratchDir& folder) {
  for (const std::string& name : awkward_files) folder.write(name, name + "\r\n\n\x1a");
  folder.write("out/run", "#!/bin/sh\n");
  create_hard_link(folder / "out/run", folder / "out/run-too");
  create_directory(folder / "out/empty");
  last_write_time(folder / "out/run", last_write_time(folder / "out/run") - 100h);
}

void check_copy(const ScratchDir& copy, const ScratchDir& original) {
  for (const std::string& name : concat(awkward_files, {"out/run", "out/run-too"}))
    BOOST_TEST(copy.read(name) == original.read(name), name);
  BOOST_TEST(is_directory(copy / "out/empty"));
  BOOST_TEST((abs(last_write_time(copy / "out/run") - last_write_time(original / "out/run")) < 1ms));
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(copy.path()), {}) == 1);
}

BOOST_AUTO_TEST_CASE(from_linux_they_unpack_on_windows_also_over_an_earlier_copy) {
  fill(on_linux);
  BOOST_TEST_REQUIRE(once_on_linux("build").exited(0));
  for (int time = 0; time < 2; ++time) {
    BOOST_TEST(once_on_windows("build").exited(0));
    check_copy(windows, on_linux);
    windows.write("out/[id].js", "changed");
  }
}

BOOST_AUTO_TEST_CASE(from_windows_they_unpack_on_linux_and_a_script_can_be_run) {
  fill(windows);
  BOOST_TEST_REQUIRE(once_on_windows("build").exited(0));
  BOOST_TEST(once_on_linux("build").exited(0));
  check_copy(on_linux, windows);
  BOOST_TEST((status(on_linux / "out/run").permissions() == std::filesystem::perms{0755}));
  BOOST_TEST((status(on_linux / "out/[id].js").permissions() == std::filesystem::perms{0644}));
}

BOOST_AUTO_TEST_CASE(a_name_that_windows_cannot_hold_is_reported_and_nothing_is_unpacked) {
  on_linux.write("out/README");
  for (int key = 0; const auto& [name, reason] : {std::pair{"z:stream", "no :"},
                                                  {R"(z\..\..\up)", "no \\"},
                                                  {"nul.txt", "device"},
                                                  {"z.", "drops a dot"},
                                                  {"z\xff", "UTF-8"},
                                                  {"readme", "letter case"}}) {
    on_linux.write(std::string("out/") + name);
    BOOST_TEST_REQUIRE(once_on_linux(std::to_string(++key)).exited(0));
    const Finished refused = once_on_windows(std::to_string(key));
    BOOST_TEST(refused.exited(exit_unusable));
    BOOST_TEST(mentions(refused.err, reason));
    BOOST_TEST(is_empty(windows.path()));
    remove(on_linux / "out" / name);
  }
  BOOST_TEST(once_on_windows("1", "out\n!out/z*").exited(0));
  BOOST_TEST(windows.has("out/README"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
