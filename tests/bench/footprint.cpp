// What Holdfast costs the machine that it runs on.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <thread>

#include "bench/figures.h"
#include "support/cache_stand_in.h"
#include "support/minio.h"
#include "support/project_paths.h"
#include "workflows/runner.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(footprint)

double cpu_nanoseconds(pid_t process) {
  return std::stod(read_file(fmt::format("/proc/{}/schedstat", process)));
}

struct WatchedKeeper {
  explicit WatchedKeeper(const std::string& lease)
      : step(job.uses(root_action, {{"store", bucket.store_url()}, {"name", "deploy"}, {"lease", lease}})) {
    BOOST_TEST_REQUIRE(step.run().exited(0));
    // Past the first renewal, which touches pages that all later ones reuse.
    std::this_thread::sleep_for(30s);
  }

  std::string about(const char* file) const {
    return read_file(fmt::format("/proc/{}/{}", step.keeper_pid(), file));
  }
  double own_kibibytes() const {
    const std::string status = about("status");
    return std::stod(status.substr(status.find(':', status.find("RssAnon")) + 1));
  }

  TestBucket bucket = Minio::shared().new_bucket();
  Job job;
  Step& step;
};

BOOST_AUTO_TEST_CASE(idle_keeper) {
  WatchedKeeper keeper("60s");
  const double cpu_before = cpu_nanoseconds(keeper.step.keeper_pid());
  const double guards_cpu_before = cpu_nanoseconds(keeper.step.guard_pid());
  const double watched = milliseconds_taken([] { std::this_thread::sleep_for(3min); });
  print_against_target("Idle keeper over 3 minutes: share of a core",
                       (cpu_nanoseconds(keeper.step.keeper_pid()) - cpu_before) / watched / 1e4, "%", 0.1);
  print_figure("Its guard: share of a core",
               (cpu_nanoseconds(keeper.step.guard_pid()) - guards_cpu_before) / watched / 1e4, "%");
  BOOST_TEST(keeper.job.finish().exited(0));
}

// The heap moves by a page or two either way, so a leak shows only over hours' worth of renewals.
BOOST_AUTO_TEST_CASE(keeper_memory) {
  WatchedKeeper keeper("1s");
  const auto median_of_a_minute = [&] {
    std::vector<double> samples(60);
    for (double& sample : samples) {
      std::this_thread::sleep_for(1s);
      sample = keeper.own_kibibytes();
    }
    return median(samples);
  };
  const double first = median_of_a_minute();
  print_figure("Keeper renewing 3 times a second: own memory", first, "KiB");
  std::this_thread::sleep_for(2min);
  print_against_target("Keeper renewing 3 times a second: growth in 3 minutes", median_of_a_minute() - first,
                       "KiB", 0);
  BOOST_TEST(keeper.job.finish().exited(0));
}

constexpr const char* make_large_file = "head -c 1G /dev/urandom >large";
constexpr std::array roles{"the job that does the work", "a job that gets the result"};

BOOST_AUTO_TEST_CASE(file_shared_through_minio) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const Words once{
      holdfast_binary(), "once", "--store", bucket.store_url(), "--path", "large", "build", "--", "sh", "-c",
      make_large_file};
  for (const char* role : roles) {
    const ScratchDir workspace;
    const double peak = peak_mebibytes(once, {.cwd = workspace.path()});
    BOOST_TEST(file_size(workspace / "large") == 1U << 30U);
    print_against_target(fmt::format("Sharing 1 GiB through MinIO: {}", role), peak, "MiB", 32);
  }
}

/// A step's work is done by its keeper, whose usage only the process that adopts it can collect.
double peak_mebibytes_of_keeper(Step& step) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Finished main = step.start().wait(10min);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  BOOST_TEST_REQUIRE(main.exited(0));
  step.move_on();
  rusage usage{};
  BOOST_TEST_REQUIRE(wait4(step.keeper_pid(), nullptr, 0, &usage) == step.keeper_pid());
  return static_cast<double>(usage.ru_maxrss) / 1024;
}

BOOST_AUTO_TEST_CASE(file_shared_through_the_cache) {
  const CacheStandIn cache;
  for (const char* role : roles) {
    Job job;
    for (const auto& [name, value] : cache.variables()) job.env[name] = value;
    const double peak = peak_mebibytes_of_keeper(
        job.uses("run-once", {{"key", "build"}, {"path", "large"}, {"run", make_large_file}}));
    BOOST_TEST(file_size(job.workspace / "large") == 1U << 30U);
    print_against_target(fmt::format("Sharing 1 GiB through the cache: {}", role), peak, "MiB", 32);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
