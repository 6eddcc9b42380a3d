// Where the git store gets its token, where it sends it, and what it says when it is turned away.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "end-to-end/proxied_repository.h"
#include "net/digest.h"
#include "support/dummy_keys.h"
#include "support/text.h"

namespace holdfast::testing {

struct GitAccess : ProxiedRepository {
  /// A caller that has only what a credential helper with this script gives.
  LockClient with_helper(const std::string& script) const {
    return LockClient(client.store_url(), {{"HOLDFAST_GIT_TOKEN", std::nullopt},
                                           {"GIT_CONFIG_COUNT", "1"},
                                           {"GIT_CONFIG_KEY_0", "credential.helper"},
                                           {"GIT_CONFIG_VALUE_0", fmt::format("!f() {{ {}; }}; f", script)}});
  }

  static void expect_refusal(const Finished& result, int exit_code, const Words& parts) {
    BOOST_TEST(result.exited(exit_code));
    for (const std::string& part : parts) BOOST_TEST(mentions(result.err, part));
    BOOST_TEST(omits(result.err, dummy_git_token));
    BOOST_TEST(omits(result.err, to_base64(std::string("x-access-token:") + dummy_git_token)));
  }

  static WebReply in_words(int status, const std::string& words) {
    return {.status = status, .body = words, .headers = {{"Content-Type", "text/plain"}}};
  }

  static WebReply redirect_to(const std::string& location) {
    return {.status = 301, .headers = {{"Location", location}}};
  }

  const std::string anas_login = fmt::format("echo username=ana; echo password={}-of-ana", dummy_git_token);
};

BOOST_FIXTURE_TEST_SUITE(git_access, GitAccess, *needs_git_server())

BOOST_AUTO_TEST_CASE(a_token_may_come_with_a_line_end_or_a_user_name) {
  for (const char* form : {" {}\r\n", "ana:{}-of-ana"}) {
    const std::string token = fmt::format(fmt::runtime(form), dummy_git_token);
    BOOST_TEST(LockClient(direct.store_url(), {{"HOLDFAST_GIT_TOKEN", token}}).finds_free("deploy"));
  }
}

BOOST_AUTO_TEST_CASE(without_a_token_gits_own_login_for_that_host_is_used) {
  const ScratchDir scratch;
  BOOST_TEST(with_helper(fmt::format("cat >>{}; {}", (scratch / "asked").string(), anas_login))
                 .finds_free("deploy"));
  BOOST_TEST(occurrences(scratch.read("asked"), fmt::format("host=127.0.0.1:{}\n", proxy.port())) == 1);
}

BOOST_AUTO_TEST_CASE(a_helpers_login_that_expires_is_fetched_again) {
  const ScratchDir scratch;
  Contender holder(with_helper(fmt::format("echo >>{}; {}", (scratch / "asked").string(), anas_login)),
                   {"deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  proxy.answer(is_git_push, {.status = 401});
  BOOST_TEST(holder.finish().exited(0));
  BOOST_TEST(scratch.read("asked") == "\n\n");
  BOOST_TEST(direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(with_no_login_at_all_a_public_repository_can_be_read_but_not_locked) {
  const TestRepository open = GitServer::shared().new_repository("public");
  LockClient(open.store_url()).acquire({"deploy"});
  const LockClient stranger(open.store_url(), {{"HOLDFAST_GIT_TOKEN", ""}});
  BOOST_TEST(stranger.status("deploy")["holders"].size() == 1U);
  expect_refusal(stranger.try_lock("other"), exit_denied, {"needs a token", "HOLDFAST_GIT_TOKEN"});
  const LockClient without_git(open.store_url(), {{"HOLDFAST_GIT_TOKEN", ""}, {"PATH", "/nowhere"}});
  BOOST_TEST(without_git.call({"status"}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_wrong_token_is_named_by_its_source) {
  expect_refusal(LockClient(direct.store_url(), {{"HOLDFAST_GIT_TOKEN", "wrong"}}).try_lock("deploy"),
                 exit_denied, {"did not accept the token in HOLDFAST_GIT_TOKEN", "expired"});
  expect_refusal(with_helper("echo username=ana; echo password=wrong").try_lock("deploy"), exit_denied,
                 {"credential helper"});
}

BOOST_AUTO_TEST_CASE(a_token_that_may_only_read_is_told_which_right_it_lacks) {
  repository.git({"config", "http.receivepack", "false"});
  expect_refusal(direct.try_lock("deploy"), exit_denied, {"refused a push", "403", "Contents: write"});
  BOOST_TEST(direct.call({"check"}).exited(exit_denied));
}

BOOST_AUTO_TEST_CASE(an_unknown_repository_is_named) {
  expect_refusal(LockClient(direct.store_url() + "-slip").try_lock("deploy"), exit_unusable,
                 {"There is no repository " + direct.store_url() + "-slip"});
}

BOOST_AUTO_TEST_CASE(a_hook_that_refuses_the_ref_is_quoted_as_text_and_not_tried_again) {
  repository.set_hook("pre-receive",
                      fmt::format(R"(printf 'only branches\033[2J, {}\n' >&2; exit 1)", dummy_git_token));
  expect_refusal(client.call({"run", "deploy", "--", "true"}), exit_denied,
                 {"hook declined", R"(only branches\x1b[2J, ***)", "exempt refs/holdfast/"});
  BOOST_TEST(proxy.count(is_git_push) == 1);
}

BOOST_AUTO_TEST_CASE(a_hook_that_looks_at_both_commits_of_each_push_is_content) {
  repository.set_hook("pre-receive",
                      R"(read old new ref; case $old in *[1-9a-f]*) git rev-list "$old..$new";; esac)");
  BOOST_TEST(direct.call({"check"}).exited(0));
}

BOOST_AUTO_TEST_CASE(a_server_that_hides_the_refs_is_refused) {
  repository.git({"config", "transfer.hideRefs", "refs/holdfast"});
  expect_refusal(direct.try_lock("deploy"), exit_denied, {"hidden ref"});
}

BOOST_AUTO_TEST_CASE(a_login_page_is_not_taken_for_git) {
  const WebReply page{.body = "<html>Sign in</html>", .headers = {{"Content-Type", "text/html"}}};
  for (const WebReply& reply : {page, redirect_to("/login?session=hunter2")}) {
    proxy.answer(any_request(), reply);
    const Finished result = client.try_lock("deploy");
    expect_refusal(result, exit_denied, {"login page", "git ls-remote"});
    BOOST_TEST(omits(result.err, "hunter2"));
  }
  BOOST_TEST(proxy.count(any_request()) == 2);
}

BOOST_AUTO_TEST_CASE(a_token_that_the_server_quotes_is_not_printed_even_in_a_verbose_log) {
  proxy.intercept(any_request(), [](const WebRequest& request) {
    return in_words(400, fmt::format("Bad {} ({})", request.header("authorization"), dummy_git_token));
  });
  expect_refusal(client.call({"run", "--verbose", "deploy", "--", "true"}), exit_unusable,
                 {"Bad Basic *** (***)"});
}

BOOST_AUTO_TEST_CASE(a_renamed_repository_is_followed_and_is_the_same_lock) {
  const auto is_for_old_name = [](const WebRequest& request) {
    return request.target.starts_with("/acme/old.git");
  };
  const auto moved = [&](const WebRequest& request) {
    return redirect_to(replaced(request.target, "acme/old", repository.name));
  };
  proxy.intercept(is_for_old_name, moved, FaultProxy::always);
  LockClient("git+" + proxy.url() + "/acme/old").acquire({"deploy"});
  BOOST_TEST(direct.finds_busy("deploy"));
  BOOST_TEST(proxy.faults() == 2);
}

BOOST_AUTO_TEST_CASE(no_request_follows_a_redirect_to_another_server_or_in_a_circle) {
  const FaultProxy other(repository.origin);
  const std::string path = fmt::format("/{}.git/git-upload-pack", repository.name);
  proxy.answer(any_request(), redirect_to(other.url() + path));
  expect_refusal(client.try_lock("deploy"), exit_unusable, {repository.store_url_via(other.url())});
  BOOST_TEST(other.requests().empty());
  proxy.answer(any_request(), redirect_to(path), 100);
  expect_refusal(client.try_lock("deploy"), exit_unusable, {"in a circle"});
}

BOOST_AUTO_TEST_CASE(a_rate_limit_is_waited_out_for_as_long_as_it_says) {
  for (const int status : {429, 403}) {
    proxy.answer(is_git_push, {.status = status, .headers = {{"Retry-After", "2"}}});
    const auto before = std::chrono::steady_clock::now();
    BOOST_TEST(client.call({"run", "deploy", "--", "true"}).exited(0));
    BOOST_TEST((std::chrono::steady_clock::now() - before >= 2s));
  }
  BOOST_TEST(proxy.faults() == 2);
}

BOOST_AUTO_TEST_CASE(a_release_outwaits_a_rate_limit_on_its_first_request) {
  const std::string key = direct.acquire({"deploy"});
  proxy.answer(any_request(), {.status = 429, .headers = {{"Retry-After", "8"}}});
  BOOST_TEST(client.call({"release", key}).exited(0));
  BOOST_TEST(direct.finds_free("deploy"));
}

BOOST_AUTO_TEST_CASE(a_rate_limit_that_lasts_gets_no_more_requests_and_is_named) {
  proxy.answer(any_request(), {.status = 429, .headers = {{"Retry-After", "300"}}});
  expect_refusal(client.call({"status", "deploy"}), exit_unreachable,
                 {"limits the rate", "S3 or a SQL database"});
  BOOST_TEST(proxy.count(any_request()) == 1);
}

BOOST_AUTO_TEST_CASE(a_server_without_version_2_is_refused_and_its_silence_is_no_free_lock) {
  const auto without_header = [&](WebRequest request) {
    request.headers.erase("git-protocol");
    return proxy.forward(request);
  };
  proxy.intercept(any_request(), without_header, FaultProxy::always);
  expect_refusal(client.try_lock("deploy"), exit_unusable, {"version 2", "Git-Protocol"});
  BOOST_TEST(proxy.count(is_git_push) == 0);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
