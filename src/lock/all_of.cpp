#include "lock/all_of.h"

#include <exception>
#include <numeric>
#include <utility>

#include "base/error.h"

namespace holdfast {
namespace {

// If the caller dies while it waits for a later part, the earlier ones must not stand for a long `expires`.
constexpr Duration longest_interim_lease = 60s;

}  // namespace

AllOf::AllOf(std::vector<std::unique_ptr<Lock>> locks, std::vector<std::string> names, const Runtime& runtime)
    : names_(std::move(names)), runtime_(runtime) {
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
      if (taken_ > 0) busy->pause = std::min(busy->pause, interim / 4);
      return result;
    }
    part.held = std::get<Held>(result);
  }

  // All parts end together, counted from the last grant.
  if (!renew_taken(attempt.ttl, started, deadline)) return start_again();
  waiting_ = false;
  return earliest_end();
}

bool AllOf::renew_taken(Duration ttl, Instant granted_before, Deadline deadline) {
  for (std::size_t index = 0; index < taken_; ++index) {
    Part& part = parts_[index];
    if (part.ttl >= ttl && part.held.until - part.ttl >= granted_before) continue;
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
  if (runtime_.clock.now() >= part.held.renewable_until) return Loss{Loss::Kind::lost, "its lease ran out"};
  part.ttl = renewal.ttl;
  part.held = std::get<Held>(result);
  return std::nullopt;
}

std::variant<Held, Loss> AllOf::renew(const Renewal& renewal, Deadline deadline) {
  // The loss of one name is no reason to let the others lapse under work that may still be going on.
  for (Part* part : woken_first()) {
    if (part->loss && !part->loss->still_excludes) continue;
    part->loss = renew_part(*part, renewal, deadline);
    // The work has to hear of a new loss now. The next renewal comes at once, and reaches the other names.
    if (part->loss && !std::exchange(part->was_reported, true)) return *part->loss;
  }
  if (const auto loss = worst_loss()) return *loss;
  return earliest_end();
}

std::optional<Loss> AllOf::check(Deadline deadline) {
  // A name that was only told to stop must not hide one that another may hold by now.
  std::optional<Loss> told_to_stop;
  try {
    for (Part* part : woken_first()) {
      auto loss = part->lock->check(deadline);
      if (loss && !loss->still_excludes) return loss;
      if (!told_to_stop) told_to_stop = loss;
    }
  } catch (const Error&) {
    if (!told_to_stop) throw;
  }
  return told_to_stop;
}

bool AllOf::was_released_by_own_work() const {
  return std::ranges::all_of(parts_, [](const Part& part) { return part.lock->was_released_by_own_work(); });
}

std::optional<Loss> AllOf::hand_back(Duration term, Deadline deadline) {
  for (Part& part : parts_) part.loss = part.lock->hand_back(term, deadline);
  return worst_loss();
}

/// What closed one name's connection may make the others' requests hang, and that must not hide the loss.
std::vector<AllOf::Part*> AllOf::woken_first() {
  std::vector<Part*> order;
  for (Part& part : parts_) order.insert(any_set(part.lock->wakeups()) ? order.begin() : order.end(), &part);
  return order;
}

std::optional<Loss> AllOf::worst_loss() const {
  std::optional<Loss> worst;
  for (const Part& part : parts_) {
    if (part.loss && (!worst || worst->still_excludes)) worst = part.loss;
  }
  return worst;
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
    const bool had_time = runtime_.clock.now() < deadline.end();
    try {
      if (!part.released) part.released = part.lock->release(deadline);
    } catch (const Error& error) {
      if (had_time) ++part.failed_releases;
      if (!failure || error.transient()) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

Release AllOf::release_first(Deadline deadline) {
  taken_ = 0;
  Part& first = parts_.front();
  if (!first.released) first.released = first.lock->release(deadline);
  return *first.released;
}

Release AllOf::release(Deadline deadline) {
  taken_ = 0;
  release_from(0, deadline);
  Release worst{ReleaseOutcome::released};
  for (const Part& part : parts_) {
    if (part.released && part.released->outcome > worst.outcome) worst = *part.released;
  }
  return worst;
}

std::vector<Grant> AllOf::grants() const {
  std::vector<Grant> all;
  for (const Part& part : parts_) std::ranges::copy(part.lock->grants(), std::back_inserter(all));
  std::ranges::stable_sort(all, {},
                           [&](const Grant& grant) { return std::ranges::find(names_, grant.key.name); });
  return all;
}

Events AllOf::wakeups() {
  if (waiting_) return taken_ < parts_.size() ? parts_[taken_].lock->wakeups() : Events{};
  Events events;
  for (Part& part : parts_) events = events + part.lock->wakeups();
  return events;
}

Held AllOf::earliest_end() const {
  Held held{never};
  for (const Part& part : parts_) held = earliest(held, part.held);
  return held;
}

}  // namespace holdfast
