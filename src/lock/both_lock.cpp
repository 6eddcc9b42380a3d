#include "lock/both_lock.h"

namespace holdfast {
namespace {

/// Work that has lost its lock goes on for this much longer at most, while the reason is looked up.
constexpr Duration time_to_explain_a_loss = 500ms;

std::vector<std::unique_ptr<Lock>> in_order(std::unique_ptr<Lock> first, std::unique_ptr<Lock> second) {
  std::vector<std::unique_ptr<Lock>> locks;
  locks.push_back(std::move(first));
  locks.push_back(std::move(second));
  return locks;
}

}  // namespace

BothLock::BothLock(std::unique_ptr<QueueLock> entry, std::unique_ptr<Lock> half, ClassicProtocol& classic,
                   LockRequest request, const Runtime& runtime)
    : entry_(*entry),
      half_(*half),
      halves_(in_order(std::move(entry), std::move(half)), {}, runtime),
      classic_(classic),
      request_(std::move(request)),
      runtime_(runtime) {}

std::variant<Held, Busy> BothLock::take(const Attempt& attempt, Deadline deadline) {
  auto result = halves_.take(attempt, deadline);
  auto* busy = std::get_if<Busy>(&result);
  if (busy == nullptr) return result;
  if (busy->place) {
    classic_.while_queued(request_, *busy, deadline);
  } else if (remove_leftover_halves(busy->status, deadline)) {
    return Busy{.status = {.name = busy->status.name}, .undecided = true};
  }
  return result;
}

/// An evicted hold whose last borrower has died leaves the record by itself, but not the classic lock.
bool BothLock::remove_leftover_halves(const LockStatus& classic, Deadline deadline) {
  bool removed = false;
  for (const Party& holder : classic.holders) {
    if (holder.protocol != ProtocolName::classic || !entry_.saw_eviction_end(holder.id)) continue;
    classic_.remove(classic.name, holder, deadline);
    removed = true;
  }
  return removed;
}

std::variant<Held, Loss> BothLock::renew(const Renewal& renewal, Deadline deadline) {
  Held held{never};
  const auto renew_one = [&](Lock& lock) -> std::optional<Loss> {
    const auto result = lock.renew(renewal, deadline);
    if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
    held = earliest(held, std::get<Held>(result));
    return std::nullopt;
  };
  const auto loss = loss_from([&] { return renew_one(entry_); }, [&] { return renew_one(half_); }, deadline);
  if (loss) return *loss;
  return entry_.was_released_by_own_work() ? Held{never} : held;
}

std::optional<Loss> BothLock::check(Deadline deadline) {
  return loss_from([&] { return entry_.check(deadline); }, [&] { return half_.check(deadline); }, deadline);
}

std::optional<Loss> BothLock::loss_from(const std::function<std::optional<Loss>()>& ask_entry,
                                        const std::function<std::optional<Loss>()>& ask_half,
                                        Deadline deadline) {
  if (entry_.was_released_by_own_work()) return std::nullopt;
  const Events connections = half_.wakeups();
  std::optional<Loss> loss_of_half = any_set(connections) ? half_.check(deadline) : std::nullopt;
  if (loss_of_half) return explained(*loss_of_half, deadline);
  try {
    // The half of a lost entry is not renewed, since it would only keep the next holder out.
    if (auto loss = ask_entry(); loss || entry_.was_released_by_own_work()) return loss;
    loss_of_half = ask_half();
  } catch (const Error&) {
    // What ends an advisory lock often puts the record out of reach too. That must not hide the loss.
    if (!connections.empty()) loss_of_half = half_.check(deadline);
    if (!loss_of_half) throw;
  }
  return loss_of_half ? explained(*loss_of_half, deadline) : std::nullopt;
}

/// A forced unlock or a release takes the half too, and only the record says who did it and why.
std::optional<Loss> BothLock::explained(const Loss& loss_of_half, Deadline deadline) {
  try {
    Loss loss = entry_.check(deadline.at_latest(runtime_.clock.now() + time_to_explain_a_loss))
                    .value_or(loss_of_half);
    loss.still_excludes = false;
    return entry_.was_released_by_own_work() ? std::nullopt : std::optional(loss);
  } catch (const Error&) {
    return loss_of_half;
  }
}

Release BothLock::release(Deadline deadline) {
  // Borrowers need the half too, and only the record knows of them. The last to leave releases it.
  if (classic_.abilities().outlives_process) {
    Release of_entry = halves_.release_first(deadline);
    if (entry_.stays_for_borrowers()) return of_entry;
  }
  const Release result = halves_.release(deadline);
  return entry_.was_released_by_own_work() ? Release{ReleaseOutcome::released} : result;
}

std::optional<Loss> BothLock::hand_back(Duration term, Deadline deadline) {
  // The half comes first, because once the borrower has left the record a release may take both.
  if (!half_was_handed_back_) loss_of_half_at_hand_back_ = half_.hand_back(term, deadline);
  half_was_handed_back_ = true;
  const auto loss = entry_.hand_back(term, deadline);
  if (entry_.saw_eviction_end(entry_.grants().front().key.id)) half_.release(deadline);
  return loss || entry_.was_released_by_own_work() ? loss : loss_of_half_at_hand_back_;
}

std::vector<Grant> BothLock::grants() const {
  // The fence and the slot are the record's. The key is the half's, which a replaced tool can release.
  std::vector<Grant> grants = entry_.grants();
  if (const auto of_half = half_.grants(); !of_half.empty()) grants.front().key = of_half.front().key;
  return grants;
}

Events BothLock::wakeups() { return entry_.was_released_by_own_work() ? Events{} : halves_.wakeups(); }

}  // namespace holdfast
