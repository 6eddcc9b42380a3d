// What the git store keeps in a repository, and what it costs.
#include <fmt/core.h>

#include <list>
#include <nlohmann/json.hpp>

#include "end-to-end/proxied_repository.h"
#include "support/text.h"

namespace holdfast::testing {

BOOST_FIXTURE_TEST_SUITE(git_store, ProxiedRepository, *needs_git_server())

BOOST_AUTO_TEST_CASE(a_free_lock_that_was_used_before_costs_two_pushes_and_no_git_program) {
  BOOST_TEST(direct.finds_free("deploy"));
  const LockClient without_git(client.store_url(), {{"PATH", "/nowhere"}});
  BOOST_TEST(without_git.call({"run", "deploy", "--", find_program("true").value()}).exited(0));
  BOOST_TEST(proxy.count(is_git_push) == 2);
  BOOST_TEST(proxy.count(any_request()) == 4);
  BOOST_TEST(client.call({"release", client.acquire({"deploy"})}).exited(0));
  BOOST_TEST(proxy.count(is_git_push) == 4);
}

BOOST_AUTO_TEST_CASE(a_new_lock_costs_three_more_and_looking_costs_none) {
  BOOST_TEST(client.finds_free("deploy"));
  BOOST_TEST(proxy.count(is_git_push) == 5);
  direct.acquire({"deploy"});
  BOOST_TEST(client.finds_busy("deploy"));
  for (const char* command : {"status", "history"}) BOOST_TEST(client.call({command, "deploy"}).exited(0));
  BOOST_TEST(proxy.count(is_git_push) == 5);
}

BOOST_AUTO_TEST_CASE(git_itself_reads_the_record_from_a_commit_with_no_parent) {
  Contender holder(direct, {"--context=nightly", "deploy"});
  BOOST_TEST_REQUIRE(holder.holds());
  const std::string ref = repository.refs().at(0);
  const auto record = nlohmann::json::parse(repository.git({"show", ref + ":record.json"}));
  BOOST_TEST(record["holders"][0]["context"] == "nightly");
  BOOST_TEST(repository.git({"log", "--format=%an: %s", ref}) == "Holdfast: Serial 2");
  const int lease = direct.status("deploy")["holders"][0]["left_seconds"];
  BOOST_TEST((lease > 120 && lease <= 184));
  BOOST_TEST(holder.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(the_repositorys_own_branches_are_untouched_and_a_lock_outlives_gc) {
  const std::string main = repository.git({"commit-tree", "-m", "work", repository.git({"mktree"})});
  repository.git({"update-ref", "refs/heads/main", main});
  const std::string key = direct.acquire({"deploy"});
  repository.git({"gc", "--quiet", "--prune=now"});
  BOOST_TEST(direct.finds_busy("deploy"));
  BOOST_TEST(direct.call({"release", key}).exited(0));
  BOOST_TEST(direct.finds_free("deploy"));
  BOOST_TEST(repository.git({"rev-parse", "main"}) == main);
  BOOST_TEST(repository.refs().size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_repository_with_sha256_ids_works_too) {
  const TestRepository newer = GitServer::shared().new_repository("acme", {"--object-format=sha256"});
  const LockClient caller(newer.store_url());
  const std::string key = caller.acquire({"deploy"});
  BOOST_TEST(caller.finds_busy("deploy"));
  BOOST_TEST(caller.call({"release", key}).exited(0));
  BOOST_TEST(caller.call({"check"}).exited(0));
  BOOST_TEST(newer.is_sound());
}

BOOST_AUTO_TEST_CASE(it_works_over_tls_with_a_trusted_certificate_only, *needs("openssl")) {
  const SelfSigned certificate;
  GitServer server(&certificate);
  const std::string url = server.new_repository().store_url();
  BOOST_TEST(LockClient(url, {{"SSL_CERT_FILE", certificate.file}}).finds_free("deploy"));
  BOOST_TEST(mentions(LockClient(url).try_lock("deploy").err, "certificate"));
}

BOOST_AUTO_TEST_CASE(a_commit_that_is_no_record_is_reported_and_left_as_it_is) {
  for (const char* name : {"deploy", "other"}) direct.acquire({name});
  const std::string ref = repository.refs().at(0);
  const std::string foreign = repository.git({"commit-tree", "-m", "work", repository.git({"mktree"})});
  repository.git({"update-ref", ref, foreign});
  const Finished refused = direct.try_lock("deploy");
  BOOST_TEST(refused.exited(exit_unusable));
  BOOST_TEST(mentions(refused.err, ref));
  BOOST_TEST(repository.git({"rev-parse", ref}) == foreign);
  const Finished listed = direct.call({"status"});
  BOOST_TEST(mentions(listed.out, "\"other\" is held"));
  BOOST_TEST(mentions(listed.err, ref));
}

BOOST_AUTO_TEST_CASE(prune_deletes_a_results_ref_and_the_work_runs_again) {
  const auto once = [&](const char* word) { return direct.call({"once", "build", "--", "echo", word}).out; };
  BOOST_TEST(once("first") == "first\n");
  BOOST_TEST(once("second") == "first\n");
  BOOST_TEST(direct.call({"prune", "--older-than=0"}).exited(0));
  BOOST_TEST(repository.git({"for-each-ref", "refs/holdfast/results"}) == "");
  BOOST_TEST(once("third") == "third\n");
  BOOST_TEST(repository.is_sound());
}

BOOST_AUTO_TEST_CASE(no_secret_and_no_stderr_of_a_run_gets_into_the_repository) {
  const LockClient caller(repository.store_url(), {{"NPM_TOKEN", "npm-5ecret-value"}});
  const Finished withheld = caller.call({"once", "build", "--", "sh", "-c", "echo $NPM_TOKEN"});
  BOOST_TEST(withheld.exited(exit_usage));
  BOOST_TEST(mentions(withheld.err, "s3://"));
  BOOST_TEST(caller.call({"once", "test", "--", "sh", "-c", "echo in$((1))stderr >&2; exit 3"}).exited(3));
  const LockClient ana(repository.store_url(), {{"HOLDFAST_GIT_TOKEN", "ana:dummy-git-token-of-ana"}});
  BOOST_TEST(
      ana.call({"once", "token", "--", "sh", "-c", "echo ${HOLDFAST_GIT_TOKEN#*:}"}).exited(exit_usage));
  BOOST_TEST(caller.call({"once", "key-npm-5ecret-value", "--", "true"}).exited(exit_usage));
  const std::string everything = repository.git({"cat-file", "--batch-all-objects", "--batch"});
  BOOST_TEST(mentions(everything, "NPM_TOKEN"));
  for (const char* text : {"5ecret", "bnBtLTVlY3JldC12YWx1", "in1stderr", "dummy-git-token"})
    BOOST_TEST(omits(everything, text));
}

BOOST_AUTO_TEST_CASE(output_that_is_too_large_for_a_record_is_reported) {
  const Finished result = direct.call({"once", "build", "--", "head", "-c", "1000001", "/dev/urandom"});
  BOOST_TEST(result.exited(exit_usage));
  BOOST_TEST(mentions(result.err, "not stored"));
  const Words fits{"once", "smaller", "--", "head", "-c", "600000", "/dev/urandom"};
  const Finished first = direct.call(fits);
  BOOST_TEST(first.exited(0));
  BOOST_TEST((direct.call(fits).out == first.out));
}

BOOST_AUTO_TEST_CASE(the_waiter_after_the_twentieth_is_pointed_to_another_store) {
  direct.acquire({"deploy"});
  std::list<Contender> waiters;
  for (int place = 1; place <= 21; ++place)
    BOOST_TEST_REQUIRE(waiters.emplace_back(direct, Words{"deploy"}).queues_at(place));
  BOOST_TEST(waiters.back().logs("S3 or a SQL database"));
  waiters.pop_back();
  for (const Contender& waiter : waiters) BOOST_TEST(omits(waiter.err(), "warning"));
}

BOOST_AUTO_TEST_CASE(check_names_the_token_and_warns_of_a_public_repository) {
  const Finished of_private = direct.call({"check"});
  BOOST_TEST(of_private.exited(0));
  BOOST_TEST(mentions(of_private.out, "the token in HOLDFAST_GIT_TOKEN"));
  BOOST_TEST(omits(of_private.out, "warn"));
  const Finished of_public =
      LockClient(GitServer::shared().new_repository("public").store_url()).call({"check"});
  BOOST_TEST(of_public.exited(0));
  BOOST_TEST(mentions(of_public.out, "Anybody can read"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
