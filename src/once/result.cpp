#include "once/result.h"

#include <algorithm>

namespace holdfast {

bool settles(const Result& result, bool raced, OnAbandon on_abandon) {
  if (result.state == Result::State::finished) return result.exit_code == 0 || raced;
  return result.state == Result::State::abandoned && raced && on_abandon == OnAbandon::fail;
}

bool in_same_run_attempt(const JobRef& one, const JobRef& other) {
  return one.in_run_of(other) && one.run_attempt == other.run_attempt;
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
