#include "lock/queue/write_races.h"

#include <array>

#include "lock/queue/crowds.h"

namespace holdfast {
namespace {

/// How many tries a back-off has room for, after each race that is lost in a row. A few racers are through
/// within two short ones. After that it has to grow until it has room for a write by each of a crowd.
constexpr std::array tries_in_a_back_off{2, 4, 32, 256};
constexpr Duration longest_back_off = 30s;
/// A caller that others may be waiting for looks again within this, or they would skip it as dead.
constexpr Duration longest_queued_back_off = 1s;
/// Those who give way look again within this, and not all at once.
constexpr Duration longest_pause_while_giving_way = 500ms;

}  // namespace

std::optional<Duration> WriteRaces::hold_back(bool is_grant) {
  if (const auto pause = rest_of_back_off(is_grant)) return pause;
  if (!others_need_room()) {
    gives_way_since_.reset();
    return std::nullopt;
  }
  const Instant now = runtime_.clock.now();
  if (!gives_way_since_) gives_way_since_ = now;
  const Duration left = *gives_way_since_ + longest_give_way - now;
  if (left <= 0s) return std::nullopt;
  return std::min(left, stored_.pace().quickest_poll + runtime_.random.up_to(longest_pause_while_giving_way));
}

std::optional<Duration> WriteRaces::rest_of_back_off(bool is_grant) const {
  if (is_queued() || !is_in_motion(stored_.record(), stored_.moment())) return std::nullopt;
  if (is_outpaced()) {
    const Duration pause = time_until_quiet_second(stored_.moment());
    return pause > 0s ? std::optional(pause) : std::nullopt;
  }
  // A lock that nobody holds must not stay idle.
  if (is_grant && stored_.record().holders.empty()) return std::nullopt;
  const Duration left = backs_off_until_ - runtime_.clock.now();
  if (left <= 0s || applicant_.timeout == Duration::zero()) return std::nullopt;
  return std::min(left, pause_before_it_could_be_idle());
}

/// A caller that backs off still looks, or the lock could stand idle once those in the record are through.
Duration WriteRaces::pause_before_it_could_be_idle() const {
  const Record& record = stored_.record();
  const Duration hand_offs = time_for_a_try() * (1 + std::ssize(record.holders) + std::ssize(record.waiters));
  return hand_offs + runtime_.random.up_to(hand_offs);
}

Duration WriteRaces::time_for_a_try() const {
  return std::max(stored_.round_trip() + stored_.write_time(), stored_.pace().shortest_try);
}

bool WriteRaces::others_need_room() const {
  const Record& record = stored_.record();
  const Moment& now = stored_.moment();
  return has_late_holder(record, now) || (!is_queued() && has_late_waiter(record, now)) ||
         (stored_.pace().is_remote && is_quiet_second(record, now) && !is_outpaced());
}

bool WriteRaces::is_outpaced() const {
  return lost_ >= 2 && stored_.pace().is_remote &&
         outpaces(stored_.record(), stored_.moment(), stored_.round_trip());
}

Duration WriteRaces::note_lost(bool may_be_granted) {
  gives_way_since_.reset();
  lost_ = std::min(lost_ + 1, tries_in_a_back_off.size());
  const Duration window = std::min(time_for_a_try() * tries_in_a_back_off.at(lost_ - 1), longest_back_off);
  const Duration back_off = runtime_.random.up_to(window);
  backs_off_until_ = runtime_.clock.now() + back_off;

  const Record& record = stored_.record();
  const Duration least = stored_.pace().between_writes;
  if (place_of(record, applicant_.id) == 0U || find_entry(record.holders, applicant_.id) != nullptr)
    return least;
  if (!is_queued() && !may_be_granted && applicant_.timeout != Duration::zero())
    return std::max(least, std::min(back_off, pause_before_it_could_be_idle()));
  const auto due = std::ranges::count_if(record.waiters,
                                         [](const Waiter& waiter) { return waiter.due_since.has_value(); });
  const Duration longest = std::max(longest_queued_back_off, is_queued() ? due * time_for_a_try() : 0s);
  return least + runtime_.random.up_to(std::min(window, longest));
}

void WriteRaces::note_won() {
  lost_ = 0;
  backs_off_until_ = {};
  gives_way_since_.reset();
}

}  // namespace holdfast
