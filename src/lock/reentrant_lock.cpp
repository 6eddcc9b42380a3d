#include "lock/reentrant_lock.h"

#include <utility>

namespace holdfast {
namespace {

constexpr Duration pause_after_lost_races = 250ms;

}  // namespace

/// Going on with a reservation takes two calls: the first moves its end, and the second completes it. On a
/// crowded record, or a store that limits writes, two writes in one call would seldom both succeed.
std::variant<Held, Busy> ReentrantLock::take(const Attempt& attempt, Deadline deadline) {
  Busy next{.status = {.name = fresh_->grants().front().key.name}, .undecided = true};
  std::optional<FoundHold> reservation;
  if (!moved_) {
    found_.reset();
    auto result = fresh_->take(attempt, deadline);
    const auto* busy = std::get_if<Busy>(&result);
    if (busy == nullptr || !busy->own_reservation) return result;
    reservation = busy->own_reservation;
  }
  try {
    if (reservation) {
      move_end(*reservation, attempt, deadline);
      next.made_progress = moved_.has_value();
      return next;
    }
    const bool is_lost = !attempt.is_partial && complete({}, deadline);
    const auto held = std::exchange(moved_, std::nullopt);
    if (held && !is_lost) return *held;
    found_.reset();
  } catch (const Error& error) {
    // Others' writes came first. That is a lost race, as for any other caller, and no fault of the store.
    if (error.fault() != Fault::overloaded || error.wait()) throw;
    next.pause = pause_after_lost_races;
  }
  return next;
}

void ReentrantLock::move_end(const FoundHold& reservation, const Attempt& attempt, Deadline deadline) {
  fresh_->release(deadline);
  auto adopted = adopt_(reservation);
  const auto renewed = adopted->renew({.ttl = attempt.ttl, .while_taking = true}, deadline);
  if (const auto* held = std::get_if<Held>(&renewed)) {
    found_ = std::move(adopted);
    moved_ = *held;
  } else if (std::get<Loss>(renewed).kind == Loss::Kind::lost) {
    // An entry whose classic half is gone would be found again at every look.
    adopted->release(deadline);
  }
}

std::optional<Loss> ReentrantLock::complete(const Completion& completion, Deadline deadline) {
  if (!found_) return fresh_->complete(completion, deadline);
  return found_->complete({.look_after = completion.look_after, .reentry = request_}, deadline);
}

Release ReentrantLock::release(Deadline deadline) {
  moved_.reset();
  return std::exchange(found_, nullptr) ? Release{ReleaseOutcome::released} : fresh_->release(deadline);
}

std::vector<Grant> ReentrantLock::grants() const {
  std::vector<Grant> grants = current().grants();
  grants.front().is_reentered = found_ != nullptr;
  return grants;
}

}  // namespace holdfast
