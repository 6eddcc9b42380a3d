#include "chaos/contest.h"

#include <fmt/core.h>

#include <csignal>

#include "chaos/distances.h"

namespace holdfast::testing {
namespace {

constexpr std::size_t waiters_for_each_lock = 2;

/// No fault here damages a record or takes away a right, and none may crash Holdfast.
bool faults_explain(int exit_code) {
  constexpr std::array codes{0, exit_unreachable, exit_busy, exit_lost, 128 + SIGKILL, 128 + SIGTERM};
  return std::ranges::count(codes, exit_code) > 0;
}

}  // namespace

Contest::Contest(LockUnderChaos lock, int server_port, std::uint64_t seed)
    : lock_(std::move(lock)),
      random_(seed),
      seats_(lock_.slots + waiters_for_each_lock),
      history_{.slots = lock_.slots, .lease = short_lease} {
  if (server_port == 0) return;
  const auto round_trips = round_trips_in_chaos();
  for (std::size_t number = 0; Seat & seat : seats_) {
    seat.round_trip = round_trips[number++ % round_trips.size()];
    seat.link.emplace(server_port, Link{.round_trip = seat.round_trip});
  }
}

void Contest::fill_seats() {
  for (Seat& seat : seats_) {
    if (!seat.caller || !seat.caller->running()) start_caller(seat, one_in(6) ? "1s" : "40s");
  }
}

void Contest::send_last_caller() {
  start_caller(seats_.front(), "40s");
  last_caller_ = started_;
}

void Contest::start_caller(Seat& seat, const std::string& timeout) {
  const SeenTime length = one_in(12) ? short_lease + 500ms : std::chrono::milliseconds(100 + random_() % 500);
  const bool shared = lock_.has_readers && one_in(3);
  CallerPlan plan{.number = ++started_,
                  .arguments = {"--timeout=" + timeout, lock_.name()},
                  .shared = shared,
                  .work = {.ignores_term = one_in(2),
                           .leaves_descendants = one_in(3),
                           .counter_port = shared ? 0 : counter_.port()},
                  .length = length};
  if (lock_.slots > 1) plan.arguments.push_back(fmt::format("--slots={}", lock_.slots));
  const LockClient client(lock_.url(seat.link ? seat.link->port() : 0, lock_.protocol));
  seat.caller = std::make_shared<ChaosCaller>(client, plan);
  callers_.emplace(&seat, seat.caller);
  transcript_ += fmt::format("Caller {} is {} ms away\n", plan.number, seat.round_trip.count() / 1000);
}

bool Contest::advance() {
  std::erase_if(callers_, [this](const auto& entry) {
    if (!entry.second->advance()) return false;
    retire(*entry.second);
    return true;
  });
  return callers_.empty();
}

void Contest::retire(ChaosCaller& caller) {
  const Finished ended = caller.wait();
  ++exit_codes_[ended.exit_code];
  if (caller.number() == last_caller_ ? ended.exit_code != 0 : !faults_explain(ended.exit_code))
    bad_exits_.push_back(
        fmt::format("Caller {} exited {}:\n{}", caller.number(), ended.exit_code, ended.err));
  transcript_ += fmt::format("Caller {} exited {}\n{}", caller.number(), ended.exit_code, ended.err);
  if (auto hold = caller.hold()) {
    transcript_ += describe_hold(*hold);
    history_.holds.push_back(std::move(*hold));
  }
}

void Contest::note_strike(const ChaosCaller& caller, std::string_view kind, SeenTime length) {
  transcript_ += fmt::format("Caller {}: {} at {} for {} ms\n", caller.number(), kind, seen_now().count(),
                             length.count() / 1000);
}

void Contest::note_dropped_sessions(const Seat& seat, const Lapse& lapse) const {
  for (const auto& [its_seat, caller] : callers_) {
    if (lock_.advisory && its_seat == &seat) caller->note(lapse);
  }
}

std::vector<std::string> Contest::findings() const {
  History whole = history_;
  whole.counts = counter_.counts();
  return concat(broken_promises(whole), bad_exits_);
}

std::string Contest::summary() const {
  std::size_t updates = 0;
  for (const auto& [slot, values] : counter_.counts()) updates += values.size();
  auto text = fmt::format("{}: {} holds, {} updates, {} stale requests refused; exits", lock_.name(), holds(),
                          updates, counter_.refusals());
  for (const auto& [code, count] : exit_codes_) text += fmt::format(" {} x{}", code, count);
  return text;
}

}  // namespace holdfast::testing
