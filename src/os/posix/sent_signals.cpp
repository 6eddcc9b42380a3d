#include "os/posix/sent_signals.h"

#include <algorithm>

namespace holdfast {
namespace {

/// One may be the group's and the next Holdfast's own, so two are kept.
constexpr int most_repeats = 2;

/// `timeout` signals Holdfast and then its group. The witness has had one of the two, and so has the command.
constexpr Duration time_for_both_sends = 30ms;

}  // namespace

void SentSignals::add(int signal, Instant at) {
  if (std::ranges::count(waiting_, signal, &Arrival::signal) < most_repeats) waiting_.push_back({signal, at});
}

std::optional<SentSignal> SentSignals::take(Witness* witness, Instant deadline) {
  if (waiting_.empty()) return std::nullopt;
  const Arrival arrival = waiting_.front();
  waiting_.pop_front();
  if (witness != nullptr && witness->has_had(arrival.signal, deadline)) last_to_group_ = arrival;
  if (arrival.signal != last_to_group_.signal) last_to_group_ = {};
  return SentSignal{arrival.signal, arrival.at < last_to_group_.at + time_for_both_sends};
}

}  // namespace holdfast
