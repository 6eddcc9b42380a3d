#include "once/result.h"

#include <algorithm>

namespace holdfast {
namespace {

constexpr std::ptrdiff_t most_kept_failures = 16;

}  // namespace

bool settles(const Result& result, bool raced, OnAbandon on_abandon) {
  if (result.state == Result::State::finished) return result.exit_code == 0 || raced;
  return result.state == Result::State::abandoned && raced && on_abandon == OnAbandon::fail;
}

bool in_same_run_attempt(const JobRef& one, const JobRef& other) {
  return one.in_run_of(other) && one.run_attempt == other.run_attempt;
}

std::vector<FailedAttempt> failures_up_to(const Result& last) {
  std::vector<FailedAttempt> failures = last.failures;
  if (last.winner.job.run == 0 || last.state == Result::State::unused) return failures;
  std::erase_if(failures, [&](const FailedAttempt& failure) {
    return in_same_run_attempt(failure.winner.job, last.winner.job);
  });
  if (last.succeeded()) return failures;
  failures.push_back({last.winner});
  if (last.state == Result::State::finished) failures.back().exit_code = last.exit_code;
  failures.erase(failures.begin(), failures.end() - std::min(std::ssize(failures), most_kept_failures));
  return failures;
}

std::optional<Result> earlier_failure(const Result& latest, const JobRef& job) {
  for (const auto& [winner, exit_code] : latest.failures) {
    if (!in_same_run_attempt(winner.job, job)) continue;
    return Result{.state = exit_code ? Result::State::finished : Result::State::abandoned,
                  .winner = winner,
                  .exit_code = exit_code.value_or(0)};
  }
  return std::nullopt;
}

void conceal(Result& result, const Masks& masks) {
  if (masks.empty()) return;
  result.output = blank_mask_commands(result.output);
  for (const std::string& mask : masks) {
    const auto holds_mask = [&](const std::string& text) { return text.find(mask) != text.npos; };
    const auto is_in_output = [&](const auto& output) {
      return holds_mask(output.first) || holds_mask(output.second);
    };
    if (holds_mask(result.output) || std::ranges::any_of(result.outputs, is_in_output))
      result.masks.insert(mask);
  }
}

}  // namespace holdfast
