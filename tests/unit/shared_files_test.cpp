#include <fmt/format.h>
#include <sys/stat.h>

#include <random>

#include "os/file_tree.h"
#include "support/seeds.h"
#include "support/text.h"
#include "unit/refusal.h"
#include "unit/workspaces.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(shared_files, Workspaces)

namespace files = std::filesystem;

/// An empty entry with a ustar header, which may say what Holdfast never would.
std::string tar_entry(char type, const std::string& name, const std::string& target = "") {
  std::string header(512, '\0');
  const auto put = [&](std::size_t at, const std::string& text) { header.replace(at, text.size(), text); };
  put(0, name);
  put(100, "0004777");
  for (const std::size_t number : {108, 116, 124, 136}) put(number, "0");
  put(148, std::string(8, ' ') + type + target);
  put(257, std::string("ustar\0"
                       "00",
                       8));
  unsigned sum = 0;
  for (const unsigned char byte : header) sum += byte;
  put(148, fmt::format("{:06o}", sum) + '\0');
  return header;
}

BOOST_AUTO_TEST_CASE(modes_links_empty_folders_and_odd_names_survive) {
  const std::string odd = "dist/caf\xe9 \xc3\xa9 [id]" + std::string(150, 'x');
  source.write(odd, "bytes");
  source.write("dist/tool");
  source.write("a.log");
  source.write("private");
  chmod((source / "dist/tool").c_str(), 0750);
  create_directory(source / "dist/empty");
  create_symlink(files::path("../../outside"), source / "dist/link");
  const std::string list = "./dist/\r\n\n " + (source / "*.log").string();
  unpack(pack(list), "dist\n*.log");
  BOOST_TEST(outer.read("work/" + odd) == "bytes");
  BOOST_TEST(static_cast<int>(status(outer / "work/dist/tool").permissions()) == 0750);
  BOOST_TEST(is_directory(outer / "work/dist/empty"));
  BOOST_TEST(read_symlink(outer / "work/dist/link") == "../../outside");
  BOOST_TEST(outer.has("work/a.log"));
  BOOST_TEST(!outer.has("work/private"));
}

BOOST_AUTO_TEST_CASE(hard_links_holes_and_fractions_of_a_second_arrive_as_they_left) {
  source.write("dist/0", std::string(1'000'000, 'x'));
  for (int link = 1; link <= 20; ++link)
    create_hard_link(source / "dist/0", source / "dist" / std::to_string(link));
  const char* script = R"(printf end | dd of=dist/holes bs=1 seek=50M; truncate -s 100M dist/holes dist/void
      ln -s 0 dist/link; chmod 1750 dist; touch -h -d @1500000000.123456789 dist/* dist)";
  BOOST_TEST_REQUIRE(run_process({"sh", "-ec", script}, {.cwd = source.path()}).exited(0));
  const std::string archive = pack("dist");
  BOOST_TEST(archive.size() < 5000U);
  unpack(archive, "dist");

  const auto listing = [](const files::path& top) {
    return run_process(
               {"sh", "-c",
                "find dist ! -type d -printf '%p %y %m %n %s %T@\\n' -o -printf '%p %m %T@\\n' | sort"},
               {.cwd = top})
        .out;
  };
  BOOST_TEST(mentions(listing(source.path()), "dist/20 f 644 21 1000000 1500000000.123456789"));
  BOOST_TEST(listing(outer / "work") == listing(source.path()));
  BOOST_TEST(run_process({"diff", "-r", source / "dist", outer / "work/dist"}).exited(0));
  for (const char* name : {"work/dist/holes", "work/dist/void"})
    BOOST_TEST(facts_of(outer / name)->may_have_holes);
}

BOOST_AUTO_TEST_CASE(a_file_with_holes_keeps_a_name_of_any_length) {
  const std::string name(160, 'x');
  for (const std::string& file : {name + "/image", name + "1", name + "2", name.substr(0, 95)}) {
    source.write("dist/" + file, "start");
    resize_file(source / "dist" / file, 1'000'000);
  }
  unpack(pack("dist"), "dist");
  BOOST_TEST(run_process({"diff", "-r", source / "dist", outer / "work/dist"}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_hard_link_gets_its_content_even_if_the_first_name_is_not_wanted) {
  source.write("a/first", "shared");
  create_directory(source / "b");
  for (const char* name : {"b/second", "b/third"}) create_hard_link(source / "a/first", source / name);
  const std::string archive = pack("a\nb");
  unpack(archive, "b");
  BOOST_TEST((outer.read("work/b/second") == "shared" && !outer.has("work/a")));
  BOOST_TEST(hard_link_count(outer / "work/b/third") == 2U);

  // Behind a link that a path names, the files are only compared.
  rename(outer / "work/b", outer / "outside/b");
  create_symlink(outer / "outside/b", outer / "work/b");
  BOOST_TEST(unpack(archive, "a\nb").count == 5U);
  outer.write("outside/b/third", "change");
  BOOST_TEST(mentions(refusal_of([&] { unpack(archive, "a\nb"); }, Fault::unusable), "Remove the link"));
}

BOOST_AUTO_TEST_CASE(files_of_every_size_around_a_batch_and_a_frame_survive) {
  std::mt19937_64 random(first_seed());
  for (const int size : {0, 1, 511, 512, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, (4 << 20) + 1, 9 << 20}) {
    std::string bytes(size, '\0');
    for (std::size_t at = 0; at < bytes.size(); at += 97) bytes[at] = static_cast<char>(random());
    source.write(fmt::format("dist/{}", size), bytes);
  }
  for (int file = 0; file < 1000; ++file)
    source.write(fmt::format("dist/{}/{}", file % 7 + 2, file), std::to_string(file));
  BOOST_TEST(unpack(pack("dist"), "dist").count == 1017U);
  BOOST_TEST(run_process({"diff", "-r", source / "dist", outer / "work/dist"}).exited(0));
}

BOOST_AUTO_TEST_CASE(no_archive_writes_outside_the_working_directory) {
  const std::string victim = outer / "outside/victim";
  create_symlink(files::path("../outside"), outer / "work/existing");
  const auto mode = status(outer / "outside").permissions();
  for (const std::string& entries :
       {tar_entry('0', "../outside/victim"), tar_entry('0', victim), tar_entry('0', "existing/victim"),
        tar_entry('2', "link", "../outside") + tar_entry('0', "link/victim"), tar_entry('1', "hard", victim),
        tar_entry('1', "hard", "existing/victim"), tar_entry('6', "fifo"),
        tar_entry('2', "swap", victim) + tar_entry('0', "swap"),
        tar_entry('5', "folder") + tar_entry('2', "folder", "../outside")}) {
    BOOST_TEST(
        mentions(refusal_of([&] { unpack(entries + std::string(1024, '\0')); }, Fault::unusable), "\n  "));
  }
  create_symlink(files::path(victim), outer / "work/swap");
  unpack(tar_entry('0', "swap") + tar_entry('5', "existing") + std::string(1024, '\0'));
  BOOST_TEST(outer.read("outside/victim") == "untouched");
  BOOST_TEST((status(outer / "outside").permissions() == mode));
  BOOST_TEST(static_cast<int>(status(outer / "work/swap").permissions()) == 0777);
}

BOOST_AUTO_TEST_CASE(only_the_paths_that_were_asked_for_are_written) {
  unpack(tar_entry('0', "dist/app") + tar_entry('0', "dist/../hook") + tar_entry('0', "distant") +
             std::string(1024, '\0'),
         "dist");
  BOOST_TEST((outer.has("work/dist/app") && !outer.has("work/hook") && !outer.has("work/distant")));
}

BOOST_AUTO_TEST_CASE(a_git_folder_is_shared_only_where_it_is_named) {
  source.write(".git/config", "the token");
  source.write("module/.git", "the token");
  source.write("module/.gitignore");
  source.write(".env");
  for (const char* list : {".", ".*\n*", "module\n*/.g*", "**", "**/*"}) {
    const Finished plain = run_process({"zstd", "--decompress"}, {.input = pack(list)});
    BOOST_TEST(mentions(plain.out, ".gitignore"));
    BOOST_TEST(!mentions(plain.out, "the token"));
  }
  const std::string archive = pack(".\n.git\n*/.git");
  unpack(archive, ".\n.*");
  BOOST_TEST(outer.has("work/module/.gitignore"));
  BOOST_TEST((!outer.has("work/.git") && !outer.has("work/module/.git")));
  unpack(archive, ".git/config\n*/.git");
  BOOST_TEST((outer.has("work/.git/config") && outer.has("work/module/.git")));
}

BOOST_AUTO_TEST_CASE(the_copy_of_a_read_only_folder_behind_a_link_can_be_removed) {
  create_directory(outer / "outside/built");
  chmod((outer / "outside/built").c_str(), 0555);
  create_symlink(outer / "outside/built", source / "result");
  unpack(pack("result"), "result");
  BOOST_TEST(static_cast<int>(symlink_status(outer / "work/result").permissions()) == 0755);
}

BOOST_AUTO_TEST_CASE(a_failure_says_whether_the_archive_or_the_disk_is_at_fault) {
  source.write("dist/app", std::string(4096, 'x'));
  const std::string archive = pack("dist/app");
  BOOST_TEST(mentions(refusal_of([&] { unpack(archive.substr(0, archive.size() / 2)); }, Fault::unusable),
                      "Could not read the shared files"));
  remove(outer / "work/dist/app");
  outer.write("work/dist/app/in-the-way");
  BOOST_TEST(
      mentions(refusal_of([&] { unpack(archive); }, Fault::unusable), "Could not unpack \"dist/app\""));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_shared_is_named) {
  mkfifo((source / "fifo").c_str(), 0600);
  create_symlink(outer / "outside", source / "link");
  source.write("huge");
  resize_file(source / "huge", std::uintmax_t{6} << 30);
  const std::map<std::string, std::string> refusals{{"../up", "outside"},
                                                    {"/etc", "outside"},
                                                    {"absent", "left nothing"},
                                                    {"fifo", "left nothing"},
                                                    {"link/victim", "through the link"},
                                                    {"huge", "5 GiB"}};
  for (const auto& refusal : refusals)
    BOOST_TEST(mentions(refusal_of([&] { pack(refusal.first); }), refusal.second));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
