// How run-once's memory and time grow with what it shares.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <random>
#include <thread>

#include "bench/figures.h"
#include "support/cache_stand_in.h"
#include "support/minio.h"
#include "support/project_paths.h"
#include "workflows/runner.h"

namespace holdfast::testing {

constexpr double most_mebibytes = 64;
constexpr const char* make_large_file = "head -c 1G /dev/urandom >large";
constexpr std::array roles{"the job that does the work", "a job that gets the result"};

struct StepCost {
  double milliseconds;
  double peak_mebibytes;
};

/// A step's work is done by its keeper, whose usage only the process that adopts it can collect.
StepCost cost_of_step(const CacheStandIn& cache, Job& job, const Values& inputs) {
  for (const auto& [name, value] : cache.variables()) job.env[name] = value;
  Step& step = job.uses("run-once", inputs);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const auto started = std::chrono::steady_clock::now();
  Process& main = step.start();
  while (main.running() && std::chrono::steady_clock::now() < started + 10min)
    std::this_thread::sleep_for(1ms);
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - started;
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  BOOST_TEST_REQUIRE(main.wait().exit_code == 0);
  step.move_on();
  rusage usage{};
  BOOST_TEST_REQUIRE(wait4(step.keeper_pid(), nullptr, 0, &usage) == step.keeper_pid());
  return {taken.count(), static_cast<double>(usage.ru_maxrss) / 1024};
}

/// The script prints lines of hex digits, after commands that each mask another such value.
struct MaskedOutput {
  const char* label;
  int masks;
  std::size_t bytes;
  /// Only a store takes an output that holds the masked values, which the other jobs then have to hide.
  bool is_on_store;

  MaskedOutput tenth() const { return {label, masks / 10, bytes / 10, is_on_store}; }

  std::string text() const {
    std::mt19937_64 random(masks);
    std::string lines;
    for (int mask = 0; mask < masks; ++mask) {
      const std::string value = fmt::format("{:016x}{:016x}", random(), random());
      lines += fmt::format("::add-mask::{}\n{}\n", value, is_on_store ? value : "");
    }
    while (lines.size() < bytes) lines += fmt::format("line {:016x}\n", random());
    return lines;
  }

  /// For each of the roles.
  std::array<double, 2> median_milliseconds() const {
    const ScratchDir folder;
    folder.write("output", text());
    std::array<std::vector<double>, 2> samples;
    for (int round = 0; round < 5; ++round) {
      const CacheStandIn cache;
      Values inputs{{"key", std::to_string(round)}, {"run", "cat " + (folder / "output").string()}};
      if (is_on_store) inputs["store"] = "file://" + (folder / "store").string();
      for (auto& times : samples) {
        Job job;
        times.push_back(cost_of_step(cache, job, inputs).milliseconds);
      }
    }
    return {median(samples[0]), median(samples[1])};
  }
};

BOOST_AUTO_TEST_SUITE(sharing)

BOOST_AUTO_TEST_CASE(memory_for_files) {
  const TestBucket bucket = Minio::shared().new_bucket();
  const Words once{
      holdfast_binary(), "once", "--store", bucket.store_url(), "--path", "large", "build", "--", "sh", "-c",
      make_large_file};
  for (const char* role : roles) {
    const ScratchDir workspace;
    const double peak = peak_mebibytes(once, {.cwd = workspace.path()});
    BOOST_TEST(file_size(workspace / "large") == 1U << 30U);
    print_against_target(fmt::format("1 GiB through MinIO: {}", role), peak, "MiB", most_mebibytes);
  }
  const CacheStandIn cache;
  for (const char* role : roles) {
    Job job;
    const auto cost =
        cost_of_step(cache, job, {{"key", "build"}, {"path", "large"}, {"run", make_large_file}});
    BOOST_TEST(file_size(job.workspace / "large") == 1U << 30U);
    print_against_target(fmt::format("1 GiB through the cache: {}", role), cost.peak_mebibytes, "MiB",
                         most_mebibytes);
  }
}

BOOST_AUTO_TEST_CASE(memory_for_stdout) {
  for (const auto& [shape, maker] : Values{{"short lines", "yes"}, {"one line", "tr '\\0' x </dev/zero"}}) {
    const CacheStandIn cache;
    for (const char* role : roles) {
      Job job;
      const auto cost = cost_of_step(cache, job, {{"key", "build"}, {"run", maker + " | head -c 64M"}});
      print_against_target(fmt::format("64 MiB of stdout, {}: {}", shape, role), cost.peak_mebibytes, "MiB",
                           most_mebibytes);
    }
  }
}

BOOST_AUTO_TEST_CASE(growth_with_stdout_and_masks) {
  for (const MaskedOutput& output : {MaskedOutput{"60 MB of stdout", 0, 60'000'000, false},
                                     {"2,000 masks and 10 MB", 2'000, 10'000'000, false},
                                     {"20,000 masks and 10 MB", 20'000, 10'000'000, false},
                                     {"20,000 masks in 6 MB, on a store", 20'000, 6'000'000, true}}) {
    const auto whole = output.median_milliseconds();
    const auto tenth = output.tenth().median_milliseconds();
    for (const std::size_t role : {0, 1}) {
      print_figure(fmt::format("{}: {}", output.label, roles.at(role)), whole.at(role), "ms");
      print_against_target("  against a tenth of that", whole.at(role) / tenth.at(role), "times", 12);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace holdfast::testing
