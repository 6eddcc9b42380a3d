#include "chaos/history.h"

#include <fmt/core.h>

#include <algorithm>

namespace holdfast::testing {
namespace {

using Findings = std::vector<std::string>;

/// Those that struck during the hold, as one: a frozen holder cannot be stopped for a session that it drops
/// too.
std::optional<Lapse> lapse_of(const SeenHold& hold) {
  std::optional<Lapse> whole;
  for (const Lapse& lapse : hold.lapses) {
    if (lapse.until < hold.granted || hold.last < lapse.from) continue;
    const Lapse before = whole.value_or(lapse);
    whole = {std::min(before.from, lapse.from), std::max(before.until, lapse.until)};
  }
  return whole;
}

/// Up to here, it had the lock's word that it was alone.
SeenTime protected_until(const SeenHold& hold) {
  const auto lapse = lapse_of(hold);
  return lapse ? lapse->from : hold.last;
}

bool began_protected(const SeenHold& hold) { return hold.first <= protected_until(hold); }

void check_hold(const SeenHold& hold, const History& history, Findings& findings) {
  if (hold.slot >= history.slots)
    findings.push_back(fmt::format("Caller {} got slot {} of {}.", hold.caller, hold.slot, history.slots));
  const auto lapse = lapse_of(hold);
  if (lapse && began_protected(hold) && hold.last > lapse->until + history.lease)
    findings.push_back(fmt::format("Caller {} was not stopped within a lease of its loss.", hold.caller));
}

void check_pair(const SeenHold& earlier, const SeenHold& later, Findings& findings) {
  // The borrowers of one key share one hold.
  if (!earlier.borrowed_key.empty() && earlier.borrowed_key == later.borrowed_key) return;
  if (earlier.fence && earlier.fence == later.fence)
    findings.push_back(fmt::format("Callers {} and {} got the same fence.", earlier.caller, later.caller));
  const bool exclude_each_other = earlier.slot == later.slot && !(earlier.shared && later.shared);
  if (!exclude_each_other || !began_protected(earlier) || !began_protected(later)) return;
  if (const auto overlap = protected_until(earlier) - later.first; overlap > SeenTime::zero()) {
    findings.push_back(fmt::format("Caller {} started {} ms before caller {} had stopped.", later.caller,
                                   overlap.count() / 1000, earlier.caller));
  }
  if (later.fence < earlier.fence)
    findings.push_back(fmt::format("The fence fell from caller {} to {}.", earlier.caller, later.caller));
}

void check_counter(std::size_t slot, const std::vector<std::int64_t>& values, Findings& findings) {
  for (std::int64_t updates = 0; const auto value : values) {
    if (value == ++updates) continue;
    findings.push_back(fmt::format("The counter of slot {} was {} after {} updates.", slot, value, updates));
    return;
  }
}

}  // namespace

std::string describe_hold(const SeenHold& hold) {
  auto text = fmt::format("Caller {}: {} hold from {} to {}", hold.caller,
                          hold.shared ? "shared" : "exclusive", hold.first.count(), hold.last.count());
  for (const auto& [from, until] : hold.lapses)
    text += fmt::format(", lapse {} to {}", from.count(), until.count());
  return text + "\n";
}

std::vector<std::string> broken_promises(const History& history) {
  Findings findings;
  auto holds = history.holds;
  std::ranges::sort(holds, {}, &SeenHold::first);
  for (auto hold = holds.begin(); hold != holds.end(); ++hold) {
    check_hold(*hold, history, findings);
    for (auto later = hold + 1; later != holds.end(); ++later) check_pair(*hold, *later, findings);
  }
  for (const auto& [slot, values] : history.counts) check_counter(slot, values, findings);
  return findings;
}

}  // namespace holdfast::testing
