// What `holdfast once --path` shares, and what it refuses to touch.
#include <list>
#include <nlohmann/json.hpp>

#include "net/digest.h"
#include "support/folder_store.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

struct SharingFolders : FolderStore {
  static Words sharing(const Words& paths, const std::string& script) {
    Words words{"once"};
    for (const std::string& path : paths) words.push_back("--path=" + path);
    return concat(words, {"build", "--", "sh", "-c", script});
  }

  Finished share_in(const ScratchDir& where, const Words& paths, const std::string& script = "false") const {
    return run_process(client.command(sharing(paths, script)), {.cwd = where.path()});
  }

  /// Stores the format 1 fixture as the result of `build`, with an archive of `names` in `winner`.
  void plant_result(const std::filesystem::path& store, const Words& names) const {
    const std::string archive =
        run_process(concat({"tar", "--format=gnu", "-cf", "-"}, names), {.cwd = winner.path()}).out;
    auto result = nlohmann::json::parse(read_file(source_dir() / "tests/fixtures/format-1/once-result.json"));
    result["files"].update({{"size", archive.size()}, {"sha256", to_hex(sha256(archive))}});
    folder.write(store / "build@result", result.dump());
    folder.write(store / ("build%40" + result["files"].value("id", "") + "@result-files"), archive);
  }

  static std::string archive_in(const std::filesystem::path& store) {
    for (const auto& entry : std::filesystem::directory_iterator(store)) {
      if (entry.path().string().ends_with("-files")) return read_file(entry.path());
    }
    throw std::runtime_error("there is no archive");
  }

  ScratchDir winner;
  ScratchDir other;
};

BOOST_FIXTURE_TEST_SUITE(once_paths, SharingFolders)

BOOST_AUTO_TEST_CASE(the_files_that_release_1_stored_still_open_whole) {
  copy(source_dir() / "tests/fixtures/format-1-files", folder.path());
  const Finished reused = share_in(other, {"dist", "*.log"});
  BOOST_TEST(reused.exited(0));
  BOOST_TEST(reused.out == "built\n");
  const Finished listed = run_process(
      {"sh", "-c", R"(find * -printf '%y %m %Ts %p%l\n' | LC_ALL=C sort; cat dist/x*/* dist/tool)"},
      {.cwd = other.path()});
  const std::string deep = "dist/" + std::string(120, 'x');
  BOOST_TEST(listed.out ==
             "d 700 1790000000 dist/empty\nd 755 1790000000 dist\nd 755 1790000000 " + deep +
                 "\nf 644 1790000000 build.log\nf 644 1790000000 " + deep +
                 "/caf\xe9\nf 750 1790000000 dist/tool\nl 777 1790000000 dist/linktool\ndeep\ntool\n");
}

BOOST_AUTO_TEST_CASE(an_archive_of_format_1_opens_whole_even_if_it_is_larger_than_a_block) {
  BOOST_TEST_REQUIRE(
      run_process({"sh", "-c", "head -c 20M /dev/urandom > large"}, {.cwd = winner.path()}).exited(0));
  plant_result(folder.path(), {"large"});
  BOOST_TEST(share_in(other, {"large"}).exited(0));
  BOOST_TEST((other.read("large") == winner.read("large")));
}

BOOST_AUTO_TEST_CASE(a_path_can_search_any_depth_and_another_can_exclude) {
  const Words paths{"**/dist", "!**/*.map"};
  const char* script = "mkdir -p a/b/dist; touch a/b/dist/app.js a/b/dist/app.map a/source";
  BOOST_TEST(share_in(winner, paths, script).exited(0));
  BOOST_TEST(share_in(other, paths).exited(0));
  BOOST_TEST(run_process({"find", ".", "-type", "f"}, {.cwd = other.path()}).out == "./a/b/dist/app.js\n");
}

BOOST_AUTO_TEST_CASE(callers_in_one_folder_never_read_a_part_of_a_file) {
  BOOST_TEST_REQUIRE(
      share_in(other, {"dist"}, "mkdir dist; for f in a b c d; do head -c 5M /dev/zero > dist/$f; done")
          .exited(0));
  const Words loop{"sh", "-ec", R"(for round in 1 2 3 4 5; do "$@"; cat dist/* | wc -c; done)", "sh"};
  std::list<Process> callers;
  for (int caller = 0; caller < 4; ++caller)
    callers.emplace_back(concat(loop, client.command(sharing({"dist"}, "false"))),
                         ProcessOptions{.cwd = other.path()});
  for (Process& caller : callers) BOOST_TEST(occurrences(caller.wait().out, "20971520\n") == 5);
}

BOOST_AUTO_TEST_CASE(a_replay_leaves_the_live_records_of_a_store_in_the_working_directory) {
  for (const std::string place : {"locks", ".local/state/holdfast", "linked/locks", ""}) {
    BOOST_TEST_INFO_SCOPE(place);
    const ScratchDir home;
    home.write("real/kept");
    create_symlink(std::filesystem::path("real"), home / "linked");
    const LockClient inside("file://" + (home / place).string());
    EnvChanges env{
        {"HOLDFAST_STORE", inside.store_url()}, {"HOME", home.path()}, {"XDG_STATE_HOME", std::nullopt}};
    if (place.starts_with(".local")) env["HOLDFAST_STORE"] = std::nullopt;
    const auto once = [&] {
      return run_holdfast(sharing({"."}, "echo made > out"), {.env = env, .cwd = home.path()});
    };

    BOOST_TEST_REQUIRE(inside.finds_free("deploy"));
    BOOST_TEST_REQUIRE(once().exited(0));
    BOOST_TEST(!contains(archive_in(home / place), "@holdfast"));
    inside.acquire({"deploy"});
    remove(home / "out");
    BOOST_TEST(once().exited(0));
    BOOST_TEST(home.read("out") == "made\n");
    BOOST_TEST(inside.finds_busy("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(an_archive_that_holds_the_store_writes_neither_it_nor_the_link_to_it) {
  for (const char* name :
       {"locks/deploy@holdfast", "locks/notes", "real/deploy@holdfast", "real/notes", "out"})
    winner.write(name, "old");
  create_directory(other / "real");
  create_symlink(std::filesystem::path("real"), other / "locks");
  plant_result(other / "real", {"locks", "real", "out"});
  const LockClient inside("file://" + (other / "locks").string());
  inside.acquire({"deploy"});
  BOOST_TEST(run_process(inside.command(sharing({"."}, "false")), {.cwd = other.path()}).exited(0));
  BOOST_TEST(other.read("out") == "old");
  BOOST_TEST(is_symlink(other / "locks"));
  BOOST_TEST(!other.has("real/notes"));
  BOOST_TEST(inside.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(the_records_of_another_folder_store_are_not_written_either) {
  winner.write("locks/deploy@holdfast", "old");
  plant_result(folder.path(), {"locks"});
  const LockClient second("file://" + (other / "locks").string());
  second.acquire({"deploy"});
  BOOST_TEST(share_in(other, {"."}).exited(0));
  BOOST_TEST(second.finds_busy("deploy"));
}

BOOST_AUTO_TEST_CASE(a_path_into_the_store_is_refused_before_the_script_runs) {
  create_symlink(folder.path(), winner / "link");
  const Finished refused = share_in(winner, {"link"}, "touch ran");
  BOOST_TEST(refused.exited(exit_usage));
  BOOST_TEST(mentions(refused.err, "store's folder"));
  BOOST_TEST(!winner.has("ran"));
}

BOOST_AUTO_TEST_CASE(a_path_that_the_winner_did_not_share_whole_fails) {
  const char* script = "mkdir dist docs; touch dist/app docs/a docs/b a.log b.log";
  BOOST_TEST_REQUIRE(share_in(winner, {"dist", "docs/a", "a.log"}, script).exited(0));
  for (const std::string path : {"reports", "docs", "*.log", ".", "dist/absent", "dist/*.js"}) {
    const Finished refused = share_in(other, {"dist", path});
    BOOST_TEST(refused.exited(exit_unusable));
    BOOST_TEST(mentions(refused.err, "did not share the path \"" + path + "\""));
  }
  const ScratchDir modest;
  BOOST_TEST(share_in(modest, {"dist/a*", "a.log"}).exited(0));
  BOOST_TEST((modest.has("dist/app") && modest.has("a.log") && !modest.has("docs")));
}

BOOST_AUTO_TEST_CASE(a_result_that_does_not_list_its_paths_is_judged_by_its_archive) {
  winner.write("dist/app");
  winner.write("docs/a");
  create_symlink(winner / "gone", winner / "result");
  plant_result(folder.path(), {"dist", "docs/a", "result"});
  for (const char* path : {"reports", "docs", "result"})
    BOOST_TEST(share_in(other, {"dist", path}).exited(exit_unusable));
  BOOST_TEST(share_in(other, {"dist", "docs/*"}).exited(0));
  BOOST_TEST((other.has("dist/app") && other.has("docs/a")));
}

BOOST_AUTO_TEST_CASE(a_path_that_is_a_link_shares_the_files_that_it_leads_to) {
  const ScratchDir build;
  build.write("bin/tool", "built");
  const std::string script = "ln -s " + build.path().string() + " result; ln -s result/bin/tool tool; " +
                             "mkdir lib; touch lib/z.so.1; ln -s z.so.1 lib/z.so; ln -s ../tool lib/far";
  const Words paths{"result/", "lib/*"};
  BOOST_TEST_REQUIRE(share_in(winner, paths, script).exited(0));
  BOOST_TEST(share_in(other, paths).exited(0));
  BOOST_TEST((!is_symlink(other / "result") && other.read("result/bin/tool") == "built"));
  BOOST_TEST((!is_symlink(other / "lib/far") && other.read("lib/far") == "built"));
  BOOST_TEST(read_symlink(other / "lib/z.so") == "z.so.1");

  // Where the winner ran, the links lead to the same files.
  BOOST_TEST(share_in(winner, paths).exited(0));
  BOOST_TEST((is_symlink(winner / "result") && is_symlink(winner / "lib/far")));
}

BOOST_AUTO_TEST_CASE(a_path_that_is_a_dead_link_is_no_success) {
  const Finished failed = share_in(winner, {"result"}, "ln -s nowhere result");
  BOOST_TEST(failed.exited(1));
  BOOST_TEST(mentions(failed.err, "leads nowhere"));
}

BOOST_AUTO_TEST_CASE(a_path_that_is_a_link_to_other_files_is_neither_replaced_nor_written_through) {
  BOOST_TEST_REQUIRE(share_in(winner, {"dist"}, "mkdir dist; printf new > dist/app").exited(0));
  const ScratchDir site;
  site.write("app", "old");
  create_symlink(site.path(), other / "dist");
  const Finished refused = share_in(other, {"dist"});
  BOOST_TEST(refused.exited(exit_unusable));
  BOOST_TEST(mentions(refused.err, "Remove the link"));
  BOOST_TEST(is_symlink(other / "dist"));
  BOOST_TEST(site.read("app") == "old");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
