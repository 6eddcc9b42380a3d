#include "support/turns.h"

#include <algorithm>

#include "support/text.h"
#include "support/work.h"

namespace holdfast::testing {
namespace {

constexpr const char* traced_turn =
    R"(echo "in $1 ${HOLDFAST_FENCE%%[!0-9]*}" >>"$0"; sleep "$2"; echo "out $1 ${HOLDFAST_FENCE%%[!0-9]*}" >>"$0")";
constexpr size_t number_column = 1;
constexpr size_t fence_column = 2;

bool rises_strictly(const std::vector<std::int64_t>& values) {
  return !values.empty() && std::ranges::adjacent_find(values, std::greater_equal{}) == values.end();
}

}  // namespace

Process& Turns::add(const LockClient& client, const Words& arguments, const std::string& seconds) {
  const Words work = concat(
      {"--"}, work_of("turn", traced_turn, {folder_ / "trace", std::to_string(processes_.size()), seconds}));
  return processes_.emplace_back(client.command(concat(concat({"run"}, arguments), work)),
                                 ProcessOptions{.env = client.env()});
}

boost::test_tools::assertion_result Turns::never_overlapped() {
  for (auto& process : processes_) {
    if (auto succeeded = process.wait().exited(0); !succeeded) return succeeded;
  }
  const auto lines = folder_.lines("trace");
  bool paired = lines.size() == 2 * processes_.size();
  for (size_t at = 0; paired && at < lines.size(); at += 2) {
    paired = lines[at].starts_with("in ") && lines[at + 1] == "out " + lines[at].substr(3);
  }
  return verdict(paired);
}

boost::test_tools::assertion_result Turns::fences_rose() const {
  return verdict(rises_strictly(column_on_entry(fence_column)));
}

boost::test_tools::assertion_result Turns::went_in_the_order_added() const {
  return verdict(rises_strictly(column_on_entry(number_column)));
}

std::vector<std::int64_t> Turns::column_on_entry(size_t column) const {
  std::vector<std::int64_t> values;
  for (const auto& line : folder_.lines("trace")) {
    if (line.starts_with("in ")) values.push_back(std::stoll(split(line, ' ').at(column)));
  }
  return values;
}

boost::test_tools::assertion_result Turns::verdict(bool passed) const {
  boost::test_tools::assertion_result result(passed);
  result.message() << "the trace (event, contender, fence):\n" << folder_.read("trace");
  return result;
}

}  // namespace holdfast::testing
