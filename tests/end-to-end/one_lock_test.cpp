// Callers that mean the same lock get the same lock, or are refused.
#include <pwd.h>
#include <sys/stat.h>
#include <boost/test/unit_test.hpp>

#include "support/folder_store.h"
#include "support/minio.h"
#include "support/needs.h"
#include "support/project_paths.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(one_lock, FolderStore)

const Words first_command{"run", "demo", "--", "echo", "held"};

BOOST_AUTO_TEST_CASE(run_needs_a_name_and_says_which_it_used_to_take) {
  for (const Words& command : {Words{"--", "/bin/echo", "ran"}, Words{"-c", "/bin/echo ran"}}) {
    const Finished result = client.call(concat({"run"}, command));
    BOOST_TEST(result.exited(exit_usage));
    BOOST_TEST(result.out == "");
    BOOST_TEST(mentions(result.err, "\"" + command.at(1) + "\""));
  }
}

BOOST_AUTO_TEST_CASE(words_with_commas_are_not_taken_for_one_name) {
  BOOST_TEST(client.call({"run", "staging,db", "--", "true"}).exited(exit_usage));
  BOOST_TEST(client.call({"acquire", "staging,", "db"}).exited(exit_usage));
  BOOST_TEST(client.call({"run", "Build, test and deploy", "--", "true"}).exited(0));
}

BOOST_AUTO_TEST_CASE(the_default_folder_is_refused_where_a_shared_store_was_meant) {
  for (EnvChanges env :
       {EnvChanges{{"HOLDFAST_STORE", ""}}, EnvChanges{{"RUNNER_ENVIRONMENT", "github-hosted"}}}) {
    env["HOME"] = folder.path();
    const Finished result = run_holdfast(first_command, {.env = env});
    BOOST_TEST(result.exited(exit_usage));
    BOOST_TEST(mentions(result.err, "--store \"file://"));
    BOOST_TEST(!folder.has(".local"));
    BOOST_TEST(run_process(client.command(first_command), {.env = env}).exited(0));
  }
}

BOOST_AUTO_TEST_CASE(the_first_command_needs_no_store_elsewhere) {
  const EnvChanges env{{"CI", "true"}, {"SUDO_USER", "ana"}, {"RUNNER_ENVIRONMENT", "self-hosted"}};
  BOOST_TEST(run_holdfast(first_command, {.env = env}).out == "held\n");
}

BOOST_AUTO_TEST_CASE(a_login_shell_and_cron_share_the_default_folder) {
  const EnvChanges cron{{"HOME", folder.path()}};
  const EnvChanges shell{{"HOME", folder.path()}, {"XDG_STATE_HOME", folder / "state"}};
  BOOST_TEST(run_holdfast({"acquire", "backup"}, {.env = shell}).exited(0));
  BOOST_TEST(run_holdfast({"acquire", "-n", "backup"}, {.env = cron}).exited(exit_busy));
}

BOOST_AUTO_TEST_CASE(without_home_the_folder_is_in_the_accounts_home, *needs("unshare")) {
  // In a mount namespace, where that home is a scratch folder. The program is opened before it is covered.
  const Words as_root{"unshare",
                      "-rm",
                      "sh",
                      "-ec",
                      R"(exec 3<"$3"; mount --bind "$1" "$2"; shift 3; exec /dev/fd/3 "$@")",
                      "sh",
                      folder.path(),
                      getpwuid(0)->pw_dir,
                      holdfast_binary()};
  BOOST_TEST(run_process(concat(as_root, first_command), {.env = {{"HOME", std::nullopt}}}).exited(0));
  BOOST_TEST(folder.has(".local/state/holdfast/demo@holdfast"));
}

BOOST_AUTO_TEST_CASE(root_leaves_nothing_of_its_own_in_another_users_home, *needs_other_users()) {
  constexpr uid_t user = 65534;
  BOOST_TEST_REQUIRE(chown(folder.path().c_str(), user, user) == 0);
  folder.write("file");
  BOOST_TEST_REQUIRE(chown((folder / "file").c_str(), user, user) == 0);
  const ProcessOptions sudo{.env = {{"HOME", folder.path()}}, .cwd = folder.path()};
  BOOST_TEST(run_holdfast(first_command, sudo).exited(0));
  BOOST_TEST(run_holdfast({"once", "--path", "file", "build", "--", "true"}, sudo).exited(0));
  BOOST_TEST(folder.has(".local/state/holdfast/demo@holdfast"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
    struct stat status{};
    BOOST_TEST((stat(entry.path().c_str(), &status) == 0 && status.st_uid == user), entry.path());
  }
}

BOOST_AUTO_TEST_CASE(an_endpoint_that_has_the_bucket_in_it_is_refused, *needs("minio")) {
  const TestBucket bucket = Minio::shared().new_bucket();
  for (const char* ending : {"", "/"}) {
    const EnvChanges env{{"AWS_ENDPOINT_URL", bucket.endpoint() + "/" + bucket.name() + ending}};
    const Finished result = LockClient("s3://" + bucket.name(), env).try_lock("deploy");
    BOOST_TEST(result.exited(exit_usage));
    BOOST_TEST(mentions(result.err, "Drop \"" + bucket.name()));
  }
  BOOST_TEST(bucket.list().empty());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
