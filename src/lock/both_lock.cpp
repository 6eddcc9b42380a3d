#include "lock/both_lock.h"

#include <exception>
#include <utility>

namespace holdfast {
namespace {

/// If the caller dies while it waits for the half, its entry must not stand for a long `expires`.
constexpr Duration longest_lease_without_half = 60s;

/// Work that has lost its lock goes on for this much longer at most, while the reason is looked up.
constexpr Duration time_to_explain_a_loss = 500ms;

/// While only the half's renewal fails, the record is still read this often, since it tells of an eviction.
constexpr Duration longest_half_done_renewal = 5s;

/// The record lengthens a default lease to fit its crowd, and the half must not end first.
Duration ttl_of_half(Duration ttl, Renewing renewing, const Held& entry) {
  return renewing == Renewing::with_default_lease ? std::max(ttl, entry.lease_for_crowd) : ttl;
}

}  // namespace

BothLock::BothLock(std::unique_ptr<QueueLock> entry, std::unique_ptr<Lock> half, ClassicProtocol& classic,
                   LockRequest request, const Runtime& runtime)
    : entry_(std::move(entry)),
      half_(std::move(half)),
      classic_(classic),
      request_(std::move(request)),
      runtime_(runtime) {}

void BothLock::look_ahead(Deadline deadline) {
  if (!of_entry_.held) entry_->look_ahead(deadline);
}

std::variant<Held, Busy> BothLock::take(const Attempt& attempt, Deadline deadline) {
  if (starts_again_) release_each(deadline);
  starts_again_ = false;
  waiting_ = true;

  const Duration interim = std::min(attempt.ttl, longest_lease_without_half);
  bool entry_is_fresh = true;
  if (!of_entry_.held) {
    if (auto busy = take_entry({interim, attempt.give_up, attempt.renewing}, deadline)) return *busy;
  } else if (runtime_.clock.now() >= entry_is_due_) {
    if (!renew_entry(interim, attempt.renewing, deadline)) return try_again();
  } else {
    entry_is_fresh = false;
  }

  if (auto busy = take_half(attempt, deadline)) {
    busy->pause = std::min(busy->pause, interim / 4);
    return *busy;
  }
  // The two end together, counted from the half's grant.
  if ((!entry_is_fresh || entry_ttl_ < attempt.ttl) && !renew_entry(attempt.ttl, attempt.renewing, deadline))
    return try_again();
  waiting_ = false;
  return earliest(*of_entry_.held, *of_half_.held);
}

std::optional<Busy> BothLock::take_entry(const Attempt& attempt, Deadline deadline) {
  of_entry_ = {};
  auto result = entry_->take(attempt, deadline);
  if (auto* busy = std::get_if<Busy>(&result)) {
    if (busy->place) classic_.while_queued(request_, *busy, deadline);
    return *busy;
  }
  note_entry(std::get<Held>(result), attempt.ttl);
  return std::nullopt;
}

/// A half that is held already is renewed by this.
std::optional<Busy> BothLock::take_half(const Attempt& attempt, Deadline deadline) {
  of_half_ = {};
  half_was_asked_ = true;
  const Duration ttl = ttl_of_half(attempt.ttl, attempt.renewing, *of_entry_.held);
  auto result = half_->take({ttl, attempt.give_up, attempt.renewing}, deadline);
  if (auto* busy = std::get_if<Busy>(&result))
    return remove_leftover_halves(busy->status, deadline) ? try_again() : *busy;
  of_half_.held = std::get<Held>(result);
  return std::nullopt;
}

/// False if the entry was lost.
bool BothLock::renew_entry(Duration ttl, Renewing renewing, Deadline deadline) {
  const auto result = entry_->renew({.ttl = ttl, .renewing = renewing}, deadline);
  const auto* held = std::get_if<Held>(&result);
  starts_again_ = held == nullptr;
  of_entry_.held.reset();
  if (held != nullptr) note_entry(*held, ttl);
  return held != nullptr;
}

void BothLock::note_entry(const Held& held, Duration ttl) {
  of_entry_.held = held;
  entry_ttl_ = ttl;
  const Instant now = runtime_.clock.now();
  entry_is_due_ = now + (held.until - now) / 3;
}

Busy BothLock::try_again() const {
  return {.status = {.name = entry_->grants().front().key.name}, .undecided = true};
}

/// An evicted hold whose last borrower has died leaves the record by itself, but not the classic lock.
bool BothLock::remove_leftover_halves(const LockStatus& classic, Deadline deadline) {
  bool removed = false;
  for (const Party& holder : classic.holders) {
    if (holder.protocol != ProtocolName::classic || !entry_->saw_eviction_end(holder.id)) continue;
    classic_.remove(classic.name, holder, deadline);
    removed = true;
  }
  return removed;
}

std::variant<Held, Loss> BothLock::renew(const Renewal& renewal, Deadline deadline) {
  const Instant started = runtime_.clock.now();
  Held held{never};
  const auto renew_the_entry = [&]() -> std::optional<Loss> {
    if (!half_done_ || started >= half_done_->good_until) {
      half_done_.reset();
      const auto result = entry_->renew(renewal, deadline);
      if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
      const Duration lease = renewal.borrowers_lease > 0s ? renewal.borrowers_lease : renewal.ttl;
      half_done_ = {std::get<Held>(result), started + std::min(lease / 6, longest_half_done_renewal)};
    }
    held = half_done_->held;
    return std::nullopt;
  };
  const auto renew_the_half = [&]() -> std::optional<Loss> {
    Renewal of_half = renewal;
    of_half.ttl = ttl_of_half(renewal.ttl, renewal.renewing, held);
    const auto result = half_->renew(of_half, deadline);
    if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
    held = earliest(held, std::get<Held>(result));
    return std::nullopt;
  };
  const auto loss = loss_from(renew_the_entry, renew_the_half, deadline);
  half_done_.reset();
  if (loss) return *loss;
  return entry_->was_released_by_own_work() ? Held{never} : held;
}

std::optional<Loss> BothLock::check(Deadline deadline) {
  half_done_.reset();
  return loss_from([&] { return entry_->check(deadline); }, [&] { return half_->check(deadline); }, deadline);
}

std::optional<Loss> BothLock::loss_from(const std::function<std::optional<Loss>()>& ask_entry,
                                        const std::function<std::optional<Loss>()>& ask_half,
                                        Deadline deadline) {
  if (entry_->was_released_by_own_work()) return std::nullopt;
  const Events connections = half_->wakeups();
  std::optional<Loss> loss_of_half = any_set(connections) ? half_->check(deadline) : std::nullopt;
  if (loss_of_half) return explained(*loss_of_half, deadline);
  try {
    // The half of a lost entry is not renewed, since it would only keep the next holder out.
    if (auto loss = ask_entry(); loss || entry_->was_released_by_own_work()) return loss;
    loss_of_half = ask_half();
  } catch (const Error&) {
    // What ends an advisory lock often puts the record out of reach too. That must not hide the loss.
    if (!connections.empty()) loss_of_half = half_->check(deadline);
    if (!loss_of_half) throw;
  }
  return loss_of_half ? explained(*loss_of_half, deadline) : std::nullopt;
}

/// A forced unlock or a release takes the half too, and only the record says who did it and why.
std::optional<Loss> BothLock::explained(const Loss& loss_of_half, Deadline deadline) {
  try {
    Loss loss = entry_->check(deadline.at_latest(runtime_.clock.now() + time_to_explain_a_loss))
                    .value_or(loss_of_half);
    loss.still_excludes = false;
    return entry_->was_released_by_own_work() ? std::nullopt : std::optional(loss);
  } catch (const Error&) {
    return loss_of_half;
  }
}

Release BothLock::release(Deadline deadline) {
  of_entry_.held.reset();
  half_done_.reset();
  waiting_ = false;
  // Borrowers need the half too, and only the record knows of them. The last to leave releases it.
  if (classic_.abilities().outlives_process) {
    if (!of_entry_.released) of_entry_.released = entry_->release(deadline);
    if (entry_->stays_for_borrowers()) return *of_entry_.released;
  }
  release_each(deadline);
  if (entry_->was_released_by_own_work()) return {ReleaseOutcome::released};
  return std::max(*of_entry_.released, *of_half_.released,
                  [](const Release& one, const Release& other) { return one.outcome < other.outcome; });
}

/// One that cannot be released must not strand the other. It may use up the whole deadline, so at the next
/// attempt it goes last.
void BothLock::release_each(Deadline deadline) {
  std::vector<std::pair<Lock*, Side*>> order{{half_.get(), &of_half_}, {entry_.get(), &of_entry_}};
  if (of_half_.failed_releases > of_entry_.failed_releases) std::ranges::reverse(order);
  std::exception_ptr failure;
  for (const auto& [lock, side] : order) {
    const bool had_time = runtime_.clock.now() < deadline.end();
    try {
      if (!side->released) side->released = lock->release(deadline);
    } catch (const Error& error) {
      if (had_time) ++side->failed_releases;
      if (!failure || error.transient()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  half_was_asked_ = false;
}

std::optional<Loss> BothLock::hand_back(Duration term, Deadline deadline) {
  const auto hand_back_once = [&](Lock& lock, Side& side) {
    if (!side.was_handed_back) side.loss_at_hand_back = lock.hand_back(term, deadline);
    side.was_handed_back = true;
  };
  // The half comes first, because once the borrower has left the record a release may take both.
  hand_back_once(*half_, of_half_);
  hand_back_once(*entry_, of_entry_);
  if (entry_->saw_eviction_end(entry_->grants().front().key.id)) half_->release(deadline);
  const bool entry_decides = of_entry_.loss_at_hand_back || entry_->was_released_by_own_work();
  return entry_decides ? of_entry_.loss_at_hand_back : of_half_.loss_at_hand_back;
}

std::vector<Grant> BothLock::grants() const {
  // The fence and the slot are the record's. The key is the half's, which a replaced tool can release.
  std::vector<Grant> grants = entry_->grants();
  if (const auto of_half = half_->grants(); !of_half.empty()) grants.front().key = of_half.front().key;
  return grants;
}

Events BothLock::wakeups() {
  if (entry_->was_released_by_own_work()) return {};
  if (waiting_) return of_entry_.held ? half_->wakeups() : entry_->wakeups();
  return entry_->wakeups() + half_->wakeups();
}

bool BothLock::may_be_granted() const {
  return entry_->may_be_granted() || (half_was_asked_ && half_->may_be_granted());
}

}  // namespace holdfast
