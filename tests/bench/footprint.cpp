// What Holdfast costs the machine that it runs on.
#include <fmt/core.h>

#include <thread>

#include "bench/figures.h"
#include "support/minio.h"
#include "support/project_paths.h"
#include "workflows/runner.h"

namespace holdfast::testing {

BOOST_AUTO_TEST_SUITE(footprint)

BOOST_AUTO_TEST_CASE(idle_keeper) {
  const TestBucket bucket = Minio::shared().new_bucket();
  Job job;
  Step& step = job.uses(root_action, {{"store", bucket.store_url()}});
  BOOST_TEST_REQUIRE(step.run().exited(0));
  const auto about_keeper = [&](const char* file) {
    return read_file(fmt::format("/proc/{}/{}", step.keeper_pid(), file));
  };
  const auto cpu_nanoseconds = [&] { return std::stod(about_keeper("schedstat")); };
  const auto own_kibibytes = [&] {
    const std::string status = about_keeper("status");
    return std::stod(status.substr(status.find(':', status.find("RssAnon")) + 1));
  };

  // Past the first renewal, which touches pages that all later ones reuse.
  std::this_thread::sleep_for(30s);
  const double cpu_before = cpu_nanoseconds();
  const double memory_before = own_kibibytes();
  const double watched = milliseconds_taken([] { std::this_thread::sleep_for(3min); });
  print_against_target("Idle keeper over 3 minutes: share of a core",
                       (cpu_nanoseconds() - cpu_before) / watched / 1e4, "%", 0.1);
  print_against_target("Idle keeper over 3 minutes: growth in memory", own_kibibytes() - memory_before, "KiB",
                       0);
  BOOST_TEST(job.finish().exited(0));
}

BOOST_AUTO_TEST_CASE(shared_file) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const Words once{holdfast_binary(),
                   "once",
                   "--store",
                   bucket.store_url(),
                   "--path",
                   "large",
                   "build",
                   "--",
                   "sh",
                   "-c",
                   "head -c 1G /dev/zero >large"};
  for (const char* role : {"the job that does the work", "a job that gets the result"}) {
    const ScratchDir workspace;
    const double peak = peak_mebibytes(once, {.cwd = workspace.path()});
    BOOST_TEST(file_size(workspace / "large") == 1U << 30U);
    print_against_target(fmt::format("Sharing 1 GiB through MinIO: {}", role), peak, "MiB", 32);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
