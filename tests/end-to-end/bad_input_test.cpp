// Each mistake gets a message that names it, and leaves nothing locked.
#include <boost/test/unit_test.hpp>

#include "support/folder_store.h"
#include "support/text.h"

namespace holdfast::testing {

struct Refusals : FolderStore {
  void expect_refusal(const Finished& result, const Words& mentioned, int exit_code = exit_usage) const {
    BOOST_TEST(result.exited(exit_code));
    for (const auto& part : mentioned) BOOST_TEST(mentions(result.err, part));
    BOOST_TEST(result.out == "");
    BOOST_TEST(!folder.has("deploy@holdfast"));
  }

  Finished run_with(const Words& options) const {
    return client.call(concat(concat({"run"}, options), {"deploy", "--", "echo", "ran"}));
  }
};

BOOST_FIXTURE_TEST_SUITE(bad_input, Refusals)

BOOST_AUTO_TEST_CASE(an_ambiguous_duration_is_refused_with_its_option) {
  for (const std::string option : {"--lease", "--expires", "--timeout", "--timeout-poll"}) {
    for (const std::string text : {"15", "1h30", "1,5h", "-5m", "soon", "99999999999999999999h"}) {
      expect_refusal(run_with({option + "=" + text}), {option, text});
    }
  }
}

BOOST_AUTO_TEST_CASE(a_lease_too_short_to_keep_is_refused) {
  expect_refusal(run_with({"--lease=10ms"}), {"lease", "1s"});
  expect_refusal(run_with({"--expires=0"}), {"expires", "1s"});
}

BOOST_AUTO_TEST_CASE(a_bad_store_url_is_refused_with_what_is_wrong) {
  const std::vector<std::pair<std::string, Words>> mistakes{
      {"ci-locks", {"ci-locks", "s3://"}},
      {"ftp://127.0.0.1/locks", {"ftp", "s3://"}},
      {"s3://", {"bucket"}},
      {"s3://ci-locks?regoin=eu-west-1", {"regoin", "region"}},
      {"s3://ci-locks?protocol=fast", {"fast", "queue"}},
      {"s3://ci-locks?endpoint=ftp://127.0.0.1:9", {"endpoint", "http"}},
      {url + "?protocol=classic", {"classic", "queue"}}};
  for (const auto& [store, mentioned] : mistakes)
    expect_refusal(LockClient(store).try_lock("deploy"), mentioned);
}

BOOST_AUTO_TEST_CASE(a_store_that_is_a_file_is_refused) {
  folder.write("notes.txt", "keep me");
  expect_refusal(LockClient(url + "/notes.txt").try_lock("deploy"), {"notes.txt"}, exit_unusable);
  BOOST_TEST(folder.read("notes.txt") == "keep me");
}

BOOST_AUTO_TEST_CASE(s3_without_credentials_says_which_to_set) {
  const LockClient anonymous("s3://ci-locks", {{"AWS_ACCESS_KEY_ID", ""}, {"AWS_SECRET_ACCESS_KEY", ""}});
  expect_refusal(anonymous.try_lock("deploy"), {"AWS_ACCESS_KEY_ID"}, exit_denied);
}

BOOST_AUTO_TEST_CASE(text_that_is_no_key_releases_nothing) {
  const auto key = client.acquire({"held"});
  for (const auto& text : Words{"held", "held.1.2.3", key.substr(0, key.rfind('.')), key + "\nheld"}) {
    expect_refusal(client.call({"release", text}), {"key", "acquire"});
  }
  BOOST_TEST(client.finds_busy("held"));
}

BOOST_AUTO_TEST_CASE(mistakes_in_the_command_line_are_named) {
  expect_refusal(run_holdfast({"lock", "deploy"}), {"lock"});
  expect_refusal(run_with({"--leese=5s"}), {"--leese"});
  expect_refusal(run_with({"-E", "256"}), {"256", "255"});
  expect_refusal(run_with({"-s", "-x"}), {"--shared", "--exclusive"});
  expect_refusal(run_with({"-c", "true"}), {"command"});
  expect_refusal(client.call({"run", "deploy"}), {"command", "--"});
  expect_refusal(client.call({"run", "deploy", "echo", "ran"}), {"--"});
  expect_refusal(client.call({"acquire"}), {"name"});
  expect_refusal(client.call({"acquire", ""}), {"name"});
  expect_refusal(client.call({"release"}), {"key"});
}

BOOST_AUTO_TEST_CASE(a_name_or_context_past_its_limit_is_refused_with_the_limit) {
  expect_refusal(client.try_lock(std::string(1025, 'x')), {"name", "1024"});
  expect_refusal(run_with({"--context", std::string(4097, 'x')}), {"context", "4096"});
  BOOST_TEST(run_with({"--context", std::string(4096, 'x')}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_damaged_local_record_is_reported_and_kept) {
  folder.write("broken@holdfast", "not json");
  expect_refusal(client.try_lock("broken"), {"broken", "delete"}, exit_unusable);
  BOOST_TEST(folder.read("broken@holdfast") == "not json");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
