#include "bench/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace holdfast::testing {
namespace {

void print_row(const std::string& label, const std::string& value, const std::string& unit) {
  fmt::print("{:<76}{:>10} {}\n", label, value, unit);
  std::fflush(stdout);
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

double milliseconds_taken(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

std::function<double()> timed_run(const Words& command) {
  return
      [command] { return milliseconds_taken([&] { BOOST_TEST_REQUIRE(run_process(command).exited(0)); }); };
}

double seconds_since_the_epoch() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::vector<double> medians_in_turn(int rounds, const std::vector<std::function<double()>>& rivals) {
  for (const auto& rival : rivals) rival();
  std::vector<std::vector<double>> samples(rivals.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < rivals.size(); ++index) samples[index].push_back(rivals[index]());
  }
  std::vector<double> medians(rivals.size());
  std::ranges::transform(samples, medians.begin(), median);
  return medians;
}

double peak_mebibytes(const Words& command, const ProcessOptions& options) {
  const ScratchDir folder;
  Process timed(concat({"time", "--format=%M", "--output", folder / "peak"}, command), options);
  BOOST_TEST_REQUIRE(timed.wait(10min).exited(0));
  return std::stod(folder.read("peak")) / 1024;
}

void print_figure(const std::string& label, double value, const std::string& unit) {
  print_row(label, fmt::format("{:.2f}", value), unit);
}

void print_count(const std::string& label, std::int64_t count, const std::string& unit) {
  print_row(label, std::to_string(count), unit);
}

void print_answer(const std::string& label, bool yes) { print_row(label, yes ? "yes" : "NO", ""); }

void print_against_target(const std::string& label, double value, const std::string& unit, double at_most) {
  print_figure(label, value,
               fmt::format("{:<6} target {:g}: {}", unit, at_most, value <= at_most ? "met" : "MISSED"));
}

}  // namespace holdfast::testing
