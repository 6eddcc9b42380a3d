// What Holdfast costs the machine that it runs on.
#include <fmt/core.h>

#include <thread>

#include "bench/figures.h"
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

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
