#include "bench/contest.h"

#include <algorithm>
#include <list>

#include "bench/figures.h"
#include "support/text.h"

namespace holdfast::testing {

std::vector<double> Contest::hand_offs() const {
  std::vector<double> gaps;
  for (std::size_t next = 1; next < stints.size(); ++next)
    gaps.push_back(stints[next].began - stints[next - 1].ended);
  return gaps;
}

Contest run_contest(const Locker& locker, int contenders, const std::string& hold_seconds) {
  const ScratchDir folder;
  const Words command =
      concat(locker.prefix,
             {"bash", "-c",
              R"(began=$EPOCHREALTIME; sleep "$1"; echo "$began $EPOCHREALTIME ${HOLDFAST_KEY:--}" >>"$0")",
              folder / "trace", hold_seconds});
  Contest contest{};
  std::list<Process> processes;
  contest.milliseconds = milliseconds_taken([&] {
    for (int contender = 0; contender < contenders; ++contender)
      processes.emplace_back(command, ProcessOptions{.env = {{"LC_ALL", "C"}}});
    for (Process& process : processes) BOOST_TEST_REQUIRE(process.wait(15min).exited(0));
  });

  for (const auto& line : folder.lines("trace")) {
    const Words fields = split(line, ' ');
    contest.stints.push_back({fields.at(2), std::stod(fields.at(0)) * 1000, std::stod(fields.at(1)) * 1000});
  }
  std::ranges::sort(contest.stints, {}, &Stint::began);
  BOOST_TEST_REQUIRE(contest.stints.size() == processes.size());
  const auto overlap = [](const Stint& first, const Stint& next) { return next.began < first.ended; };
  BOOST_TEST_REQUIRE((std::ranges::adjacent_find(contest.stints, overlap) == contest.stints.end()));
  return contest;
}

std::vector<double> median_hand_offs(const std::vector<Locker>& lockers, int races) {
  std::vector<std::vector<double>> gaps(lockers.size());
  for (int race = 0; race < races; ++race) {
    for (std::size_t index = 0; index < lockers.size(); ++index) {
      for (const double gap : run_contest(lockers[index], 6, "0.5").hand_offs()) gaps[index].push_back(gap);
    }
  }
  std::vector<double> times(lockers.size());
  std::ranges::transform(gaps, times.begin(), median);
  return times;
}

}  // namespace holdfast::testing
