// Patterns mean what they do to actions/cache, and a slip in one is found before the script runs.
#include <random>
#include <set>

#include "base/text.h"
#include "once/files/file_walk.h"
#include "os/system.h"
#include "support/changed_environment.h"
#include "support/needs.h"
#include "support/seeds.h"
#include "support/text.h"
#include "unit/refusal.h"
#include "unit/workspaces.h"

namespace holdfast::testing {

struct SomeTree : Workspaces {
  SomeTree() {
    for (const char* name : {"a.js", ".env", "dist/a.js", "dist/a.map", "dist/.map", "dist/lib/b.js",
                             "dist/lib/b.map", "lib/dist/c.js", "lib/a.js/d"})
      source.write(name);
  }
};

BOOST_FIXTURE_TEST_SUITE(path_patterns, SomeTree)

const std::filesystem::path glob_module =
    std::filesystem::path(environment("HOLDFAST_TEST_NODE_MODULES").value_or("")) /
    "@actions/glob/lib/glob.js";

BOOST_AUTO_TEST_CASE(the_last_line_that_matches_a_file_or_its_folder_decides) {
  const std::map<std::string, std::string> expected{
      {"dist/**/*.js", "dist/a.js dist/lib/b.js"},
      {"**/dist\n!**/*.map\n!dist/lib", "dist/ dist/a.js lib/dist/ lib/dist/c.js"},
      {"dist\n!dist/lib\ndist/lib/b.js\n!dist/*.*", "dist/ dist/lib/b.js"},
      {"# A comment\r\n  *.js  \r\n\r\n!!.e?v", ".env a.js"},
      {"**/a.js/", "lib/a.js/ lib/a.js/d"},
      {"dist/*map\n! absent", "dist/.map dist/a.map"}};
  for (const auto& [list, names] : expected) BOOST_TEST(packed_names(list) == names, list);
}

std::string some_pattern_list(std::int64_t seed) {
  const Words parts{"*", "**", "dist", "lib", "*.js", "*.map", "a.*", "[a-c].js", "?ib", ".*", "d**"};
  std::mt19937_64 random(seed);
  std::string list;
  for (auto lines = 1 + random() % 4; lines > 0; --lines) {
    Words line(1 + random() % 3);
    for (std::string& part : line) part = parts[random() % parts.size()];
    list += (!list.empty() && random() % 2 == 0 ? "!" : "") + join(line, "/") + "\n";
  }
  return list;
}

// The library runs with its defaults, as in actions/upload-artifact, so `!` also works inside a matched
// folder.
BOOST_AUTO_TEST_CASE(random_lists_select_the_files_that_the_official_library_does,
                     *needs_that(exists(glob_module), "@actions/glob is not installed")) {
  Words lists;
  for (const auto seed : seeds(300)) lists.push_back(some_pattern_list(seed));
  const char* script = R"(
      const glob = await import(process.argv[1]);
      for (const list of process.argv.slice(2)) {
        const found = await (await glob.create(list, { matchDirectories: false })).glob();
        console.error(found.map((path) => path.slice(process.cwd().length + 1)).sort().join(' '));
      })";
  const Finished official = run_process(
      concat({"node", "--input-type=module", "-e", script, glob_module}, lists), {.cwd = source.path()});
  BOOST_TEST_REQUIRE(official.exited(0));
  const Words answers = testing::split(official.err, '\n');
  for (std::size_t index = 0; index < lists.size(); ++index) {
    std::set<std::string> names;
    const auto note = [&](const SharedEntry& entry) {
      if (entry.facts.kind == FileKind::file) names.insert(entry.name);
    };
    // A line that matches nothing is refused at the end.
    refusal_of([&] { walk_shared_files(SharedPaths(lists[index], source.path()), {note}); });
    BOOST_TEST(join({names.begin(), names.end()}, " ") == answers.at(index), lists[index]);
  }
}

BOOST_AUTO_TEST_CASE(what_could_never_match_is_refused_at_once) {
  const ChangedEnvironment variables(EnvChanges{{"version", "1"}, {"HOME", outer.path()}});
  const std::map<std::string, std::string> refusals{{"$HOME/x", "variable"},
                                                    {"out/$UNSET_HERE", "variable"},
                                                    {"app-$version.tgz", "variable"},
                                                    {"${{ env.OUT }}", "variable"},
                                                    {"$(pwd)/dist", "variable"},
                                                    {"dist/*.{js,css}", "braces"},
                                                    {"'**/dist'", "quote marks"},
                                                    {"- dist", "dash"},
                                                    {"~/.npm", "outside"},
                                                    {"dist\n!../x", "outside"},
                                                    {"dist\n!", "excludes nothing"},
                                                    {"!dist", "only comments and exclusions"},
                                                    {"# dist", "only comments and exclusions"},
                                                    {join(Words(64, "a"), "/"), "63 parts"}};
  for (const auto& refusal : refusals)
    BOOST_TEST(mentions(refusal_of([&] { SharedPaths(refusal.first, source.path()); }), refusal.second),
               refusal.first);
}

BOOST_AUTO_TEST_CASE(names_that_look_like_patterns_can_be_shared) {
  const ChangedEnvironment home(EnvChanges{{"HOME", source / "odd"}});
  for (const char* name : {"[id].js", "i.js", "$id.tsx", "A$Inner.class", "$HOME", "{a,b}", "#1", "home"})
    source.write(std::string("odd/") + name);
  source.write("!bang");
  const std::string list =
      "odd/[id].js\nodd/$id.tsx\nodd/A$Inner.class\nodd/\\$HOME\nodd/\\{a,b}\nodd/[{]a,b}\nodd/#1\n~/home\n./"
      "!bang";
  BOOST_TEST(packed_names(list) ==
             "!bang odd/#1 odd/$HOME odd/$id.tsx odd/A$Inner.class odd/[id].js odd/home odd/{a,b}");
  const std::string archive = pack(list);
  const ChangedEnvironment other_home(EnvChanges{{"HOME", outer / "work/odd"}});
  const Unpacked unpacked = unpack(archive, list);
  BOOST_TEST((unpacked.count == 8U && !unpacked.missing_path));
}

BOOST_AUTO_TEST_CASE(a_search_does_not_follow_links_and_leaves_those_in_a_folder_as_they_are) {
  create_symlink(std::filesystem::path(".."), source / "dist/lib/up");
  BOOST_TEST(packed_names("dist/**/*.js") == "dist/a.js dist/lib/b.js");
  unpack(pack("dist/**"), "dist/**");
  BOOST_TEST(read_symlink(outer / "work/dist/lib/up") == "..");
}

BOOST_AUTO_TEST_CASE(a_link_that_a_pattern_singles_out_is_followed_unless_it_leads_to_an_excluded_file) {
  source.write("lib/a.js/d", "content");
  create_symlink(std::filesystem::path("../lib/a.js/d"), source / "dist/far.so");
  create_symlink(std::filesystem::path("a.map"), source / "dist/near.so");
  const auto share = [&](const std::string& list) {
    return !unpack(pack(list), list, {.shared = SharedPaths(list, source.path()).selection()}).missing_path;
  };
  BOOST_TEST(share("dist\n!**/*.map\n**/*.so"));
  BOOST_TEST(is_symlink(outer / "work/dist/far.so"));
  remove_all(outer / "work/dist");
  BOOST_TEST(share("dist\ndist/*.so\n!**/*.map"));
  BOOST_TEST(outer.read("work/dist/far.so") == "content");
  BOOST_TEST(is_symlink(outer / "work/dist/near.so"));
}

BOOST_AUTO_TEST_CASE(a_job_may_ask_for_less_than_was_shared_but_not_for_more) {
  const std::string shared = "dist\n!**/*.map\nlib/**/*.js";
  const std::string archive = pack(shared);
  const auto missing = [&](const std::string& list) {
    return unpack(archive, list, {.shared = SharedPaths(shared, source.path()).selection()})
        .missing_path.value_or("");
  };
  for (const char* list : {"dist/a.js", "dist/lib\n!**/*.map", "dist\n!**/*.map\n!dist/lib", "lib/dist/*.js"})
    BOOST_TEST(missing(list) == "", list);
  for (const char* list : {"dist", "dist/lib", "dist/a.map", "dist/*", "lib", "lib/**", "**/*.js"})
    BOOST_TEST(missing(list) == list);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
