// The git store at a distance, beside the lock that people write with `git push`.
#include <fmt/core.h>

#include "bench/contest.h"
#include "bench/crowd.h"
#include "bench/figures.h"
#include "support/distant_url.h"
#include "support/dummy_keys.h"
#include "support/fault_proxy.h"
#include "support/git_server.h"
#include "support/lock_client.h"
#include "support/text.h"

namespace holdfast::testing {

/// A push of a commit of its own creates the ref only if that is missing, and a second push deletes it. The
/// arguments are a clone, its remote, the pause between tries and the command.
constexpr const char* push_lock = R"sh(
cd "$0" && remote=$1 pause=$2 && shift 2
commit=$(git -c user.name=ci -c user.email=ci@example.com commit-tree -m "$$ $EPOCHREALTIME" 4b825dc642cb6eb9a060e54bf8d69288fbee4904)
until git push --quiet "$remote" "$commit:refs/locks/bench" 2>/dev/null; do sleep "$pause"; done
"$@"
until git push --quiet "$remote" :refs/locks/bench 2>/dev/null; do sleep "$pause"; done
)sh";

struct GitLockers {
  explicit GitLockers(const std::string& server = GitServer::shared().url())
      : far(server, {.round_trip = usual_round_trip}) {
    fill_history(ours.store_url());
    BOOST_TEST_REQUIRE(run_process({"git", "init", "--quiet", clone.path()}).exited(0));
    const std::string remote =
        replaced(far.url(), "://", fmt::format("://x-access-token:{}@", dummy_git_token)) + "/" +
        theirs.name + ".git";
    const auto loop = [&](const char* name, const char* pause) {
      return Locker{name, {"bash", "-c", push_lock, clone.path(), remote, pause}};
    };
    lockers = {holdfast_on("git", ours.store_url_via(far.url())), loop("a git push loop with sleep 1", "1"),
               loop("a git push loop with no pause", "0")};
    let_records_go_quiet();
  }

  /// `times` are in the order of `lockers`.
  void print(const std::string& what, const std::vector<double>& times) const {
    for (std::size_t index = 0; index < times.size(); ++index)
      print_figure(fmt::format("{}: {}", what, lockers[index].name), times[index], "ms");
    print_against_target(fmt::format("{}: against {}", what, lockers[1].name), times[0] / times[1], "times",
                         1);
  }

  TestRepository ours = GitServer::shared().new_repository();
  TestRepository theirs = GitServer::shared().new_repository();
  DistantUrl far;
  ScratchDir clone;
  std::vector<Locker> lockers;
};

BOOST_AUTO_TEST_SUITE(git)

void print_costs(const std::string& label, int callers, const FaultProxy& counter, double milliseconds) {
  const int pushes = counter.count(is_git_push);
  print_figure(label + ": all done", milliseconds / 1000, "s");
  print_figure(label + ": pushes for each", static_cast<double>(pushes) / callers, "");
  print_against_target(label + ": reads", (counter.count(any_request()) - pushes) * 1000 / milliseconds,
                       "a second", 15);
}

BOOST_FIXTURE_TEST_CASE(cycle, GitLockers) {
  lockers.pop_back();
  std::vector<std::function<double()>> rivals;
  for (const Locker& locker : lockers) rivals.push_back(timed_run(concat(locker.prefix, {"true"})));
  print("Cycle", medians_in_turn(9, rivals));
}

BOOST_FIXTURE_TEST_CASE(hand_off, GitLockers) { print("Hand-off", median_hand_offs(lockers, 8)); }

BOOST_AUTO_TEST_CASE(requests) {
  const FaultProxy counter(GitServer::shared().url());
  const GitLockers counted(counter.url());
  for (const Locker& locker : counted.lockers) {
    const int before = counter.count(any_request());
    const Contest contest = run_contest(locker, 6, "5");
    print_figure("Requests of six who hold for 5 s: " + locker.name,
                 (counter.count(any_request()) - before) * 1000 / contest.milliseconds, "a second");
  }
}

BOOST_AUTO_TEST_CASE(crowd) {
  constexpr int callers = 20;
  const TestRepository repository = GitServer::shared().new_repository();
  fill_history(repository.store_url());
  let_records_go_quiet();
  const FaultProxy counter(GitServer::shared().url());
  const DistantUrl far(counter.url(), {.round_trip = usual_round_trip});
  const Contest contest = run_contest(holdfast_on("git", repository.store_url_via(far.url())), callers, "10");
  print_costs(fmt::format("{} callers at once, who hold for 10 s", callers), callers, counter,
              contest.milliseconds);
}

BOOST_AUTO_TEST_CASE(once) {
  constexpr int callers = 20;
  const TestRepository repository = GitServer::shared().new_repository();
  const FaultProxy counter(GitServer::shared().url());
  const DistantUrl far(counter.url(), {.round_trip = usual_round_trip});
  Crowd crowd;
  const double milliseconds = milliseconds_taken([&] {
    while (crowd.size() < callers)
      crowd.add(
          LockClient(repository.store_url_via(far.url())).command({"once", "build", "--", "sleep", "30"}));
    crowd.wait(5min);
  });
  BOOST_TEST_REQUIRE(crowd.exited(0) == callers, crowd.first_failure());
  print_costs(fmt::format("{} once callers at once, with work of 30 s", callers), callers, counter,
              milliseconds);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
