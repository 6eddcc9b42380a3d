#include <fmt/format.h>
#include <sys/stat.h>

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

BOOST_AUTO_TEST_CASE(no_archive_writes_outside_the_working_directory) {
  const std::string victim = outer / "outside/victim";
  create_symlink(files::path("../outside"), outer / "work/existing");
  const auto mode = status(outer / "outside").permissions();
  for (const std::string& entries :
       {tar_entry('0', "../outside/victim"), tar_entry('0', victim), tar_entry('0', "existing/victim"),
        tar_entry('2', "link", "../outside") + tar_entry('0', "link/victim"), tar_entry('1', "hard", victim),
        tar_entry('6', "fifo")}) {
    BOOST_TEST(
        mentions(refusal_of([&] { unpack(entries + std::string(1024, '\0')); }, Fault::unusable), "\n  "));
  }
  unpack(tar_entry('2', "swap", victim) + tar_entry('0', "swap") + tar_entry('5', "folder") +
         tar_entry('2', "folder", "../outside") + std::string(1024, '\0'));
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
  for (const char* list : {".", ".*\n*", "module\n*/.g*"}) BOOST_TEST(!mentions(pack(list), "the token"));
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
  BOOST_TEST(mentions(refusal_of([&] { unpack(archive.substr(0, 2048)); }, Fault::unusable),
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
  const std::map<std::string, std::string> refusals{
      {"../up", "outside"},       {"/etc", "outside"},    {"dist/**", "not supported"},
      {"absent", "left nothing"}, {"fifo", "not a file"}, {"link/victim", "through the link"},
      {"huge", "5 GiB"}};
  for (const auto& refusal : refusals)
    BOOST_TEST(mentions(refusal_of([&] { pack(refusal.first); }), refusal.second));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
