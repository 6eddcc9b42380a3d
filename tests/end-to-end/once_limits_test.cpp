// `holdfast once` with little memory, little disk, and files that cannot be shared.
#include <sys/stat.h>

#include "end-to-end/small_disk.h"
#include "support/folder_store.h"
#include "support/project_paths.h"
#include "support/sanitizers.h"
#include "support/sql_servers.h"
#include "support/text.h"

namespace holdfast::testing {

struct OnceInFolders : FolderStore {
  Words sharing_dist(const std::string& script) const {
    return client.command({"once", "--path=dist", "build", "--", "sh", "-ec", script});
  }

  /// Runs `script` in `other`, with a mount namespace of its own. Its arguments restore `dist`.
  Finished with_own_mounts(const std::string& script) const {
    return run_process(
        concat({"unshare", "--map-root-user", "--mount", "sh", "-ec", script, "sh"}, sharing_dist("false")),
        {.cwd = other.path()});
  }

  /// Runs `command` in a folder of that user's own, which has a copy of holdfast.
  static Finished as_ordinary_user(const Words& command) {
    const UnprivilegedDir home;
    copy_file(holdfast_binary(), home / "holdfast");
    return run_process(home.as_owner(command), {.env = {{"TMPDIR", home.path()}}, .cwd = home.path()});
  }

  ScratchDir winner;
  ScratchDir other;
};

BOOST_FIXTURE_TEST_SUITE(once_limits, OnceInFolders)

BOOST_AUTO_TEST_CASE(on_a_full_disk_the_old_file_stays_and_the_disk_is_named,
                     *boost::unit_test::precondition(may_mount)) {
  BOOST_TEST_REQUIRE(
      run_process(sharing_dist("mkdir dist; head -c 2M /dev/urandom > dist/app"), {.cwd = winner.path()})
          .exited(0));
  const Finished full =
      with_own_mounts(R"(mkdir dist; mount -t tmpfs -o size=1m none dist; echo old > dist/app
      "$@" || echo "exit $?"; ls -A dist; head -c 100 dist/app)");
  BOOST_TEST(full.out == "exit 78\napp\nold\n");
  BOOST_TEST(mentions(full.err, "The disk that is mounted at " + (other / "dist").string() + " is full"));
}

BOOST_AUTO_TEST_CASE(files_reach_other_mounts_and_a_working_directory_need_not_be_writable,
                     *boost::unit_test::precondition(may_mount)) {
  const char* build =
      "mkdir -p dist/disk dist/bound; echo new > dist/app; ln dist/app dist/disk/app; cp dist/app dist/bound";
  BOOST_TEST_REQUIRE(run_process(sharing_dist(build), {.cwd = winner.path()}).exited(0));
  const Finished restored = with_own_mounts(R"(mkdir -p dist/disk dist/bound
      mount --bind . "$PWD"; cd "$PWD"
      mount --bind dist dist; mount -t tmpfs none dist/disk; mount --bind dist/bound dist/bound
      mount -o remount,bind,ro "$PWD"; "$@"; cat dist/app dist/*/app; find . | wc -l)");
  BOOST_TEST(restored.exited(0));
  BOOST_TEST(restored.out == "new\nnew\nnew\n7\n");
}

BOOST_AUTO_TEST_CASE(read_only_folders_can_be_restored_again_by_an_ordinary_user) {
  const char* script = R"(
      once() { ./holdfast once --store "file://$PWD/store" --path dist build -- sh -ec "$1"; }
      once 'mkdir -p dist/deep; echo made > dist/deep/app; chmod -R a-w dist'
      once false; stat -c %a dist dist/deep dist/deep/app; chmod -R u+w dist)";
  const Finished twice = as_ordinary_user({"sh", "-ec", script});
  BOOST_TEST(twice.exited(0));
  BOOST_TEST(twice.out == "555\n555\n444\n");
}

BOOST_AUTO_TEST_CASE(a_folder_that_cannot_be_searched_undoes_no_success) {
  const char* script = R"(
      once() { ./holdfast once --store "file://$PWD/store" --path "$1" "$1" -- true; }
      mkdir -p app/dist data; touch app/dist/made; chmod 0 data; chmod 311 app
      once app/dist 2>&1 | grep -c warning; once '*/dist'; echo $?; once data; echo $?; chmod 700 app data)";
  const Finished calls = as_ordinary_user({"sh", "-c", script});
  BOOST_TEST(calls.out == "0\n0\n1\n");
  BOOST_TEST(mentions(calls.err, "Could not read \"data/\""));
}

BOOST_AUTO_TEST_CASE(under_a_cap_on_memory_a_limit_is_refused_and_nothing_stays_held,
                     *Need(!under_sanitizer, "a sanitizer needs far more address space")) {
  struct Case {
    Words words;
    const char* script;
    int exit_code;
    const char* message;
  };
  for (const auto& [words, script, exit_code, message] :
       {Case{{"stdout"}, "yes | head -c 50000000", exit_usage, "the limit of this store"},
        {{"more"}, "yes | head -c 300M", exit_usage, "the limit is 64 MiB"},
        {{"escaped"}, "tr '\\0' '\\1' </dev/zero | head -c 8000000", exit_usage, "the limit of this store"},
        {{"within"}, "yes 1234567 | head -c 7000000", 0, ""},
        {{"--path=huge", "files"}, "truncate -s 6G huge", 1, "5 GiB"},
        {{"--path=large", "fewer"}, "head -c 100M /dev/urandom > large", 0, ""}}) {
    BOOST_TEST_INFO_SCOPE(script);
    const Words capped{"sh", "-c", R"(exec prlimit --as=268435456 "$@" >/dev/null)", "sh"};
    for (int caller = 0; caller < 2; ++caller) {
      const Words once =
          concat(concat({"once"}, words), {"--", "sh", "-c", std::string("echo >> runs; ") + script});
      const Finished finished = run_process(concat(capped, client.command(once)), {.cwd = winner.path()});
      BOOST_TEST(finished.exited(exit_code));
      BOOST_TEST(mentions(finished.err, message));
      BOOST_TEST(client.finds_free(words.back() + " (run-once)"));
    }
    BOOST_TEST(winner.lines("runs").size() == (exit_code == 1 ? 2U : 1U));
    remove(winner / "runs");
  }
}

BOOST_AUTO_TEST_CASE(a_result_past_the_packet_size_of_mysql_names_it_and_stays_a_success,
                     *needs_sql_servers()) {
  const TestDatabase database = Mariadb::shared().new_database();
  database.query("SET GLOBAL max_allowed_packet = 1048576");
  const LockClient sql(database.url());
  const auto once = [&](const char* key, const std::string& script) {
    return run_process(sql.command({"once", key, "--", "sh", "-c", "echo >> runs; " + script}),
                       {.cwd = winner.path()});
  };
  for (int caller = 0; caller < 2; ++caller) {
    // Each quote mark takes two bytes as JSON, and four in a statement.
    const Finished refused = once("quotes", "tr '\\0' '\"' </dev/zero | head -c 300000");
    BOOST_TEST(refused.exit_code == exit_usage);
    BOOST_TEST(mentions(refused.err, "max_allowed_packet is 1048576"));
    BOOST_TEST(once("letters", "tr '\\0' x </dev/zero | head -c 1040000").exit_code == 0);
  }
  BOOST_TEST(winner.lines("runs").size() == 2U);
}

BOOST_AUTO_TEST_CASE(what_is_bound_to_fail_is_refused_before_the_script) {
  const Finished no_room = run_process(sharing_dist("touch ran dist"),
                                       {.env = {{"TMPDIR", other / "gone"}}, .cwd = winner.path()});
  BOOST_TEST(no_room.exited(exit_unusable));
  BOOST_TEST(mentions(no_room.err, "TMPDIR"));
  const Words with_variable = client.command({"once", "--path=$HOME/x", "build", "--", "touch", "ran"});
  BOOST_TEST(run_process(with_variable, {.cwd = winner.path()}).exited(exit_usage));
  BOOST_TEST(!winner.has("ran"));

  const Words without_files = client.command({"once", "build", "--", "sh", "-c", "yes | head -c 2000000"});
  for (int caller = 0; caller < 2; ++caller) {
    const Finished finished = run_process(without_files, {.env = {{"TMPDIR", other / "gone"}}});
    BOOST_TEST((finished.exit_code == 0 && finished.out.size() == 2'000'000U));
  }
}

BOOST_AUTO_TEST_CASE(a_socket_or_a_pipe_is_left_out_with_a_warning) {
  winner.write("dist/app", "made");
  mknod((winner / "dist/daemon.sock").c_str(), S_IFSOCK | 0600, 0);
  const Finished first = run_process(sharing_dist("mkfifo dist/pipe"), {.cwd = winner.path()});
  BOOST_TEST(first.exited(0));
  BOOST_TEST(mentions(first.err, R"(warning: Left out "dist/daemon.sock", "dist/pipe")"));
  BOOST_TEST(run_process(sharing_dist("false"), {.cwd = other.path()}).exited(0));
  BOOST_TEST((other.read("dist/app") == "made" && !other.has("dist/pipe")));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
