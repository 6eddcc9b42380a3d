#include "chaos/fenced_counter.h"

#include <fmt/core.h>

namespace holdfast::testing {

std::map<std::size_t, std::vector<std::int64_t>> FencedCounter::counts() const {
  const std::lock_guard guard(mutex_);
  return counts_;
}

int FencedCounter::refusals() const {
  const std::lock_guard guard(mutex_);
  return refusals_;
}

WebReply FencedCounter::serve(const WebRequest& request) {
  const std::size_t slot = std::stoul(request.query("slot"));
  const std::int64_t fence = std::stoll(request.query("fence"));
  const std::lock_guard guard(mutex_);
  if (fence < highest_fences_[slot]) {
    ++refusals_;
    return {.status = 409, .body = "=refused\n"};
  }
  highest_fences_[slot] = fence;
  auto& values = counts_[slot];
  if (const auto value = request.query("value"); !value.empty()) values.push_back(std::stoll(value));
  return {.body = fmt::format("={}\n", values.empty() ? 0 : values.back())};
}

}  // namespace holdfast::testing
