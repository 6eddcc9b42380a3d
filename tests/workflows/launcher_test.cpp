#include <csignal>

#include "support/needs.h"
#include "support/project_paths.h"
#include "workflows/deploy_lock.h"

namespace holdfast::testing {

struct SourceCheckout : LocalLock {
  SourceCheckout() {
    copy_actions_to(checkout);
    job.actions = checkout.path();
  }

  void build() const {
    create_directory(checkout / "build");
    create_symlink(holdfast_binary(), checkout / "build/holdfast");
  }

  /// Has Node run `code` before the launcher.
  void change_node(std::string_view code) {
    checkout.write("change.cjs", code);
    job.node = {"node", "--require", checkout / "change.cjs"};
  }

  ScratchDir checkout;
};

BOOST_FIXTURE_TEST_SUITE(launcher, SourceCheckout, *needs("node"))

BOOST_AUTO_TEST_CASE(with_no_binary_it_says_which_tag_to_use_or_how_to_build) {
  const Finished pre = job.uses(root_action, deploy.with()).pre;
  BOOST_TEST(pre.exited(1));
  for (const char* part : {"::error::", "@v2", "scripts/build"}) BOOST_TEST(mentions(pre.out, part));
}

BOOST_AUTO_TEST_CASE(a_source_checkout_runs_its_own_build) {
  build();
  const Finished main = job.uses("acquire", deploy.with()).run();
  BOOST_TEST(main.exited(0));
  BOOST_TEST(main.err == "");
  BOOST_TEST(deploy.is_busy());
}

BOOST_AUTO_TEST_CASE(a_binary_that_is_not_executable_is_explained) {
  checkout.write("build/holdfast");
  const Finished main = job.uses("acquire", deploy.with()).run();
  BOOST_TEST(main.exited(1));
  BOOST_TEST(mentions(main.out, "Check that it is executable"));
}

BOOST_AUTO_TEST_CASE(on_another_platform_only_a_step_that_runs_fails) {
  change_node("Object.defineProperty(process, 'platform', {value: 'darwin'});");
  Step& lock = job.uses(root_action, deploy.with());
  BOOST_TEST(lock.pre.exited(0));
  const Finished main = lock.run();
  BOOST_TEST(main.exited(1));
  BOOST_TEST(mentions(main.out, "::error::Holdfast has no binary for darwin"));
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(without_execve_signals_and_the_exit_code_are_passed_on) {
  build();
  change_node("delete process.execve;");
  deploy.take();
  Step& lock = job.uses("acquire", deploy.with());
  BOOST_TEST_REQUIRE(lock.start().prints("the rival"));
  BOOST_TEST(lock.cancel().exited(128 + SIGINT));
  BOOST_TEST(!deploy.lists_the_job());
}

BOOST_AUTO_TEST_CASE(without_execve_the_launcher_is_not_taken_for_the_runner) {
  build();
  change_node("delete process.execve;");
  BOOST_TEST_REQUIRE(job.uses(root_action, deploy.with({{"lease", "4s"}})).run().exited(0));
  BOOST_TEST(is_renewed(deploy, 2));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
