#include "chaos/job_chaos.h"

#include <fmt/core.h>

#include <fstream>
#include <future>
#include <iostream>
#include <mutex>
#include <random>

#include "chaos/scene.h"
#include "support/project_paths.h"
#include "support/seeds.h"

namespace holdfast::testing {
namespace {

/// A scene mostly waits, but too many would make a small machine miss renewals.
constexpr std::size_t scenes_at_once = 8;

std::vector<ScenePlan> every_scene() {
  using enum JobForm;
  std::vector<ScenePlan> scenes{{"command, guard killed", {}, false, Victim::guard},
                                {"command, front process killed", {}, false, Victim::step},
                                {"command, witness killed", {}, false, Victim::witness},
                                {"script, guard killed", {script}, false, Victim::guard},
                                {"script, witness killed", {script}, false, Victim::witness},
                                {"script, front process killed", {script}, false, Victim::step},
                                {"script, keeper killed", {script}, false, Victim::keeper},
                                {"job, guard killed", {job_long}, false, Victim::guard},
                                {"job, guard killed, unlock", {job_long}, false, Victim::guard, Call::unlock},
                                {"job, front process killed", {job_long}, false, Victim::waiting_step},
                                {"job, working step killed", {job_long}, false, Victim::step},
                                {"job, keeper killed", {job_long}, false, Victim::keeper}};
  for (const Call call : {Call::release, Call::unlock}) {
    const std::string then = call == Call::release ? ", release" : ", unlock";
    scenes.push_back({"two borrowers" + then, {script, job_long}, true, Victim::nobody, call});
    for (const JobForm form : {script, job_long}) {
      const std::string who = form == script ? "borrowing script" : "borrowing job";
      scenes.push_back({who + then, {form}, true, Victim::nobody, call});
      scenes.push_back({fmt::format("{}, keeper killed{}", who, then), {form}, true, Victim::keeper, call});
    }
  }
  return scenes;
}

/// Deals whole decks of scenes to several threads, and adds up their reports.
class SceneDealer {
public:
  SceneDealer(Words urls, SeenTime length)
      : urls_(std::move(urls)), end_(seen_now() + length), random_(first_seed()) {}

  void play_on() {
    std::unique_lock guard(mutex_);
    while (refill_deck()) {
      const ScenePlan plan = deck_.back();
      deck_.pop_back();
      const std::string name = fmt::format("scene-{}", ++dealt_);
      const std::uint64_t seed = random_();
      guard.unlock();
      const SceneReport report = play_scene(plan, urls_, name, seed);
      guard.lock();
      add_up(plan, name, report);
    }
  }

  std::string summary() const {
    return fmt::format("Seed {}, {} scenes: {} holds, {} strikes, {} findings\n", first_seed(), dealt_,
                       total_.holds, total_.strikes, total_.findings.size());
  }
  const std::vector<std::string>& findings() const { return total_.findings; }

private:
  /// False once the run is over.
  bool refill_deck() {
    if (deck_.empty() && (dealt_ == 0 || seen_now() < end_)) {
      deck_ = every_scene();
      std::ranges::shuffle(deck_, random_);
    }
    return !deck_.empty();
  }

  void add_up(const ScenePlan& plan, const std::string& name, const SceneReport& report) {
    total_.holds += report.holds;
    total_.strikes += report.strikes;
    if (report.findings.empty()) return;
    const auto file = build_dir() / fmt::format("tests/reports/chaos-{}-{}.log", end_.count(), name);
    std::ofstream(file) << plan.title << "\n" << report.transcript;
    for (const std::string& finding : report.findings)
      total_.findings.push_back(fmt::format("{}: {} See {}.", plan.title, finding, file.string()));
  }

  const Words urls_;
  const SeenTime end_;
  std::mutex mutex_;
  std::mt19937_64 random_;
  std::vector<ScenePlan> deck_;
  int dealt_ = 0;
  SceneReport total_;
};

}  // namespace

Need needs_pid_namespace() {
  return {environment("HOLDFAST_TEST_OWN_PROCESSES").has_value(),
          "this must run under tests/workflows/own-processes, which needs `unshare --pid` to work"};
}

boost::test_tools::assertion_result jobs_survive_chaos(const Words& urls) {
  // It is copied at its first use, which must not happen in two threads at once.
  staged_release();
  SceneDealer dealer(urls, std::chrono::seconds(test_setting("HOLDFAST_TEST_CHAOS_SECONDS", 0)));
  std::array<std::future<void>, scenes_at_once> threads;
  for (auto& thread : threads) thread = std::async(std::launch::async, [&] { dealer.play_on(); });
  for (auto& thread : threads) thread.get();

  std::cout << dealer.summary();
  boost::test_tools::assertion_result result(dealer.findings().empty());
  result.message() << "\n" << join(dealer.findings(), "\n");
  return result;
}

}  // namespace holdfast::testing
