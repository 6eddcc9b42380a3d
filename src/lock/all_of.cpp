#include "lock/all_of.h"

#include <exception>
#include <numeric>

#include "base/error.h"

namespace holdfast {
namespace {

// If the caller dies while it waits for a later part, the earlier ones must not stand for a long `expires`.
constexpr Duration longest_interim_lease = 60s;

// Work that has lost its lock goes on for this much longer at most, while the reason is looked up.
constexpr Duration time_to_explain_a_loss = 500ms;

}  // namespace

AllOf::AllOf(std::vector<std::unique_ptr<Lock>> locks, std::vector<std::string> names, const Runtime& runtime,
             OnBusy on_busy)
    : names_(std::move(names)), runtime_(runtime), on_busy_(std::move(on_busy)) {
  for (auto& lock : locks) parts_.push_back({std::move(lock)});
}

std::variant<Held, Busy> AllOf::take(const Attempt& attempt, Deadline deadline) {
  const Instant started = runtime_.clock.now();
  const Duration interim = std::min(attempt.ttl, longest_interim_lease);
  waiting_ = true;
  if (unwinding_) release_from(taken_, deadline);
  unwinding_ = false;

  if (taken_ < parts_.size() && !renew_taken(interim, started - interim / 3, deadline)) return start_again();
  for (; taken_ < parts_.size(); ++taken_) {
    Part& part = parts_[taken_];
    part.released.reset();
    part.failed_releases = 0;
    part.ttl = &part == &parts_.back() ? attempt.ttl : interim;
    auto result = part.lock->take({part.ttl, attempt.give_up}, deadline);
    if (auto* busy = std::get_if<Busy>(&result)) {
      if (on_busy_) on_busy_(*busy, deadline);
      if (taken_ > 0) busy->pause = std::min(busy->pause, interim / 4);
      return result;
    }
    part.until = std::get<Held>(result).until;
  }

  // All parts end together, counted from the last grant.
  if (!renew_taken(attempt.ttl, started, deadline)) return start_again();
  waiting_ = false;
  return Held{earliest_end()};
}

bool AllOf::renew_taken(Duration ttl, Instant granted_before, Deadline deadline) {
  for (std::size_t index = 0; index < taken_; ++index) {
    Part& part = parts_[index];
    if (part.ttl >= ttl && part.until - part.ttl >= granted_before) continue;
    if (renew_part(part, {ttl}, deadline)) {
      taken_ = index;
      unwinding_ = true;
      return false;
    }
  }
  return true;
}

Busy AllOf::start_again() const {
  return {.status = {.name = parts_[taken_].lock->grants().front().key.name}, .undecided = true};
}

std::optional<Loss> AllOf::renew_part(Part& part, const Renewal& renewal, Deadline deadline) {
  const auto result = part.lock->renew(renewal, deadline);
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  const bool end_was_known = part.ttl > 0s;
  if (end_was_known && runtime_.clock.now() >= part.until && !part.lock->survives_lapse()) {
    return Loss{Loss::Kind::lost, "its lease ran out"};
  }
  part.ttl = renewal.ttl;
  part.until = std::get<Held>(result).until;
  return std::nullopt;
}

std::variant<Held, Loss> AllOf::renew(const Renewal& renewal, Deadline deadline) {
  const auto renew_all = [&]() -> std::optional<Loss> {
    // The loss of one name is no reason to let the others lapse under work that may still be going on. But
    // the classic half of a name whose record is lost would only keep the next holder out.
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      Part& part = parts_[index];
      if (!part.loss && is_second_half(index)) part.loss = parts_[index - 1].loss;
      if (!part.loss) part.loss = renew_part(part, renewal, deadline);
    }
    for (const Part& part : parts_) {
      if (part.loss) return part.loss;
    }
    return std::nullopt;
  };
  if (const auto loss = loss_from(renew_all, deadline)) return *loss;
  return Held{earliest_end()};
}

std::optional<Loss> AllOf::check(Deadline deadline) {
  const auto check_all = [&]() -> std::optional<Loss> {
    for (Part& part : parts_) {
      if (auto loss = part.lock->check(deadline)) return loss;
    }
    return std::nullopt;
  };
  return loss_from(check_all, deadline);
}

/// What ends an advisory lock often puts the record out of reach too. That must not hide the loss.
std::optional<Loss> AllOf::loss_from(const std::function<std::optional<Loss>()>& ask, Deadline deadline) {
  if (auto loss = loss_of_connection(/*only_if_woken=*/true, deadline)) return loss;
  try {
    return ask();
  } catch (const Error&) {
    if (auto loss = loss_of_connection(/*only_if_woken=*/false, deadline)) return loss;
    throw;
  }
}

/// Asks the parts that are held on a connection, which are those that have wakeups.
std::optional<Loss> AllOf::loss_of_connection(bool only_if_woken, Deadline deadline) {
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    const Events wakeups = part.lock->wakeups();
    if (part.loss || wakeups.empty() || (only_if_woken && !any_set(wakeups))) continue;
    if (const auto loss = part.lock->check(deadline)) return part.loss = explained(index, *loss, deadline);
  }
  return std::nullopt;
}

/// A forced unlock closes the connection too, and only the record says who did it and why.
Loss AllOf::explained(std::size_t lost, const Loss& loss, Deadline deadline) {
  if (!is_second_half(lost)) return loss;
  try {
    deadline = std::min(deadline, runtime_.clock.now() + time_to_explain_a_loss);
    return parts_[lost - 1].lock->check(deadline).value_or(loss);
  } catch (const Error&) {
    return loss;
  }
}

bool AllOf::is_second_half(std::size_t index) const {
  if (index == 0) return false;
  const auto own = parts_[index].lock->grants();
  const auto before = parts_[index - 1].lock->grants();
  return !own.empty() && !before.empty() && own.front().key.name == before.front().key.name &&
         own.front().key.id == before.front().key.id;
}

void AllOf::release_from(std::size_t first, Deadline deadline) {
  // One part that cannot be released must not strand the others. It may use up the whole deadline, so at the
  // next attempt it goes last.
  std::vector<std::size_t> order(parts_.size() - first);
  std::iota(order.rbegin(), order.rend(), first);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return parts_[index].failed_releases; });
  std::exception_ptr failure;
  for (const std::size_t index : order) {
    Part& part = parts_[index];
    const bool had_time = runtime_.clock.now() < deadline;
    try {
      if (!part.released) part.released = part.lock->release(deadline);
    } catch (const Error& error) {
      if (had_time) ++part.failed_releases;
      if (!failure || error.transient()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

ReleaseOutcome AllOf::release(Deadline deadline) {
  taken_ = 0;
  release_from(0, deadline);
  ReleaseOutcome worst = ReleaseOutcome::released;
  for (const Part& part : parts_) worst = std::max(worst, part.released.value_or(worst));
  return worst;
}

std::vector<Grant> AllOf::grants() const {
  std::vector<Grant> merged(names_.size());
  for (const Part& part : parts_) {
    for (const Grant& grant : part.lock->grants()) {
      Grant& of_name = merged[std::ranges::find(names_, grant.key.name) - names_.begin()];
      // The fence and slot are the queue's, and the key the classic half's, which an old client can release.
      if (of_name.key.name.empty()) of_name = grant;
      of_name.key = grant.key;
    }
  }
  return merged;
}

Events AllOf::wakeups() {
  if (waiting_) return taken_ < parts_.size() ? parts_[taken_].lock->wakeups() : Events{};
  Events events;
  for (Part& part : parts_) events = events + part.lock->wakeups();
  return events;
}

bool AllOf::survives_lapse() const {
  return std::ranges::all_of(parts_, [](const Part& part) { return part.lock->survives_lapse(); });
}

Instant AllOf::earliest_end() const { return std::ranges::min_element(parts_, {}, &Part::until)->until; }

}  // namespace holdfast
