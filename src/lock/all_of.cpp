#include "lock/all_of.h"

#include <atomic>
#include <set>
#include <utility>

#include "base/error.h"
#include "lock/overlap.h"

namespace holdfast {
namespace {

/// All names end together, give or take this and a tenth of their term.
constexpr Duration most_time_between_ends = 2s;

}  // namespace

AllOf::AllOf(std::vector<std::unique_ptr<Lock>> locks, std::size_t connections,
             std::vector<std::string> names, const Runtime& runtime)
    : connections_(connections), names_(std::move(names)), runtime_(runtime) {
  for (auto& lock : locks) parts_.push_back({std::move(lock)});
}

void AllOf::for_parts(std::size_t first, std::size_t end, const Choice& chosen, Deadline deadline,
                      const Work& work) {
  std::vector<std::size_t> order = first_numbers(end);
  std::erase_if(order, [&](std::size_t index) { return index < first || !chosen(parts_[index]); });
  // What ends soonest goes first. But a part that keeps failing may use up all the time, so it goes last.
  std::ranges::stable_sort(order, {}, [&](std::size_t index) {
    return std::pair(parts_[index].failures, parts_[index].held.until);
  });
  const auto work_on = [&](std::size_t index) {
    ++parts_[index].failures;
    work(parts_[index]);
    parts_[index].failures = 0;
  };
  overlap(runtime_, connections_, order, work_on, deadline.of_request(runtime_.clock.now()));
}

/// It takes one name at a time, so that the wait loop can notice a cancellation in between.
std::variant<Held, Busy> AllOf::take(const Attempt& attempt, Deadline deadline) {
  waiting_ = true;
  if (unwinding_) release_between(taken_, parts_.size(), deadline);
  unwinding_ = false;
  if (frozen_) return wait_out_freeze(*frozen_, attempt, deadline);
  if (taken_ < parts_.size()) {
    try {
      if (auto busy = take_next(attempt, deadline)) return std::move(*busy);
    } catch (const Error& error) {
      // The looks at later names may have taken the last connections that the store allows.
      if (error.fault() != Fault::overloaded) throw;
      looked_at_ = taken_ + 1;
      rest_later_names();
      throw;
    }
  }

  // The term is counted from the last grant. After a failure, those that have been renewed are left alone.
  const Duration shortfall =
      renewal_is_unfinished_ ? attempt.ttl / 3 : std::min(attempt.ttl / 10, most_time_between_ends);
  const Instant end = runtime_.clock.now() + attempt.ttl - shortfall;
  const auto ends_early = [&](const Part& part) { return part.ttl < attempt.ttl || part.held.until < end; };
  renewal_is_unfinished_ = true;
  const bool has_all = renew_taken({.ttl = attempt.ttl, .renewing = attempt.renewing, .while_taking = true},
                                   ends_early, deadline) &&
                       complete_all(deadline);
  renewal_is_unfinished_ = false;
  if (!has_all) return undecided();
  waiting_ = false;
  return earliest_end();
}

/// Nothing once the last name is held.
std::optional<Busy> AllOf::take_next(const Attempt& attempt, Deadline deadline) {
  const Duration interim = std::min(attempt.ttl, longest_lease_while_taking);
  if (!renew_between_names({.ttl = interim, .renewing = attempt.renewing, .while_taking = true}, deadline))
    return undecided();
  if (taken_ >= looked_at_) look_at_next_names(deadline);

  Part& part = parts_[taken_];
  part.released.reset();
  part.ttl = &part == &parts_.back() ? attempt.ttl : interim;
  auto result = part.lock->take({part.ttl, attempt.give_up, attempt.renewing, /*is_partial=*/true}, deadline);
  if (auto* busy = std::get_if<Busy>(&result)) {
    if (taken_ > 0) busy->pause = std::min(busy->pause, interim / 4);
    // What was seen of the later names will be out of date by the time that this one is granted.
    if (!busy->undecided) looked_at_ = taken_ + 1;
    if (!busy->undecided && !busy->is_turned_away && runtime_.clock.now() < attempt.give_up) {
      if (auto turned_away = frozen_elsewhere(attempt.give_up, deadline)) return turned_away;
      rest_later_names();
    }
    if (busy->status.freeze && taken_ > 0) {
      frozen_ = std::exchange(taken_, 0);
      busy->pause = 0s;
    }
    return std::move(*busy);
  }
  part.held = std::get<Held>(result);
  last_grant_at_ = runtime_.clock.now();
  for (Part& each : parts_) each.is_complete = false;
  if (++taken_ == parts_.size()) return std::nullopt;
  Busy part_way = undecided();
  part_way.made_progress = taken_ > most_taken_;
  most_taken_ = std::max(most_taken_, taken_);
  return part_way;
}

/// There is no use in waiting for one name if another is frozen for longer than the caller would wait.
std::optional<Busy> AllOf::frozen_elsewhere(Instant give_up, Deadline deadline) {
  if (give_up == never) return std::nullopt;
  std::vector<std::optional<Busy>> found(parts_.size());
  for_parts(
      0, parts_.size(), [&](const Part& part) { return &part != &parts_[taken_]; }, deadline,
      [&](Part& part) { found[&part - parts_.data()] = part.lock->frozen_past(give_up, deadline); });
  const auto first = std::ranges::find_if(found, [](const auto& busy) { return busy.has_value(); });
  return first == found.end() ? std::nullopt : *first;
}

/// A freeze may last for weeks, and must not keep others from the names that are not frozen.
std::variant<Held, Busy> AllOf::wait_out_freeze(std::size_t frozen, const Attempt& attempt,
                                                Deadline deadline) {
  release_between(0, frozen, deadline);
  throw_if_removed_by_id();
  const Duration interim = std::min(attempt.ttl, longest_lease_while_taking);
  auto result =
      parts_[frozen].lock->take({interim, attempt.give_up, attempt.renewing, /*is_partial=*/true}, deadline);
  const auto* busy = std::get_if<Busy>(&result);
  if (busy != nullptr && (busy->undecided || busy->status.freeze)) return result;
  // Names must be taken in their order, so it starts again from the first.
  frozen_.reset();
  looked_at_ = most_taken_ = 0;
  unwinding_ = true;
  lost_part_ran_out_ = false;
  return undecided();
}

/// The earlier names may have been frozen since their grants. False if one is, or is lost.
bool AllOf::complete_all(Deadline deadline) {
  const auto complete_one = [&](Part& part) {
    const Instant look_after = &part == &parts_.back() ? Instant::min() : last_grant_at_;
    auto loss = part.lock->complete({look_after}, deadline);
    part.is_complete = !loss;
    return loss;
  };
  ask_parts([](const Part& part) { return !part.is_complete; }, deadline, complete_one,
            [](const Part& part) { return part.loss.has_value(); });
  return !unwind_from_loss();
}

/// False if one of them is lost.
bool AllOf::renew_between_names(const Renewal& interim, Deadline deadline) {
  const Instant started = runtime_.clock.now();
  const auto has_less_than = [&](Duration left) {
    return [end = started + left](const Part& part) { return part.held.until < end; };
  };
  const Duration due = started < grants_go_first_until_ ? interim.ttl / 3 : interim.ttl * 2 / 3;
  if (std::none_of(parts_.begin(), parts_.begin() + static_cast<std::ptrdiff_t>(taken_), has_less_than(due)))
    return true;
  // Those that are nearly due are renewed along with one that is, since their requests overlap.
  const bool has_all = renew_taken(interim, has_less_than(interim.ttl * 9 / 10), deadline);
  // Grants get as much time as renewals, or with many names and a short lease they would get almost none.
  const Instant ended = runtime_.clock.now();
  grants_go_first_until_ = ended + (ended - started);
  return has_all;
}

void AllOf::rest_later_names() {
  for (std::size_t later = taken_ + 1; later < std::min(taken_ + connections_, parts_.size()); ++later)
    parts_[later].lock->rest();
}

void AllOf::look_at_next_names(Deadline deadline) {
  const std::size_t end = std::min(taken_ + connections_, parts_.size());
  const auto look = [&](Part& part) {
    try {
      part.lock->look_ahead(deadline);
    } catch (const Error&) {
      // A later name is looked at again when its turn comes.
      if (&part == &parts_[taken_]) throw;
    }
  };
  if (end - taken_ > 1) for_parts(taken_, end, [](const Part&) { return true; }, deadline, look);
  looked_at_ = end;
}

/// False if one of them is lost. The names from that one on are then to be taken again.
bool AllOf::renew_taken(const Renewal& renewal, const Choice& chosen, Deadline deadline) {
  const auto is_lost = [](const Part& part) { return part.loss.has_value(); };
  ask_parts([&](const Part& part) { return &part < parts_.data() + taken_ && chosen(part); }, deadline,
            [&](Part& part) { return renew_part(part, renewal, deadline); }, is_lost);
  return !unwind_from_loss();
}

/// False if no part has a loss.
bool AllOf::unwind_from_loss() {
  const auto lost = std::ranges::find_if(parts_, [](const Part& part) { return part.loss.has_value(); });
  if (lost == parts_.end()) return false;
  taken_ = looked_at_ = lost - parts_.begin();
  unwinding_ = true;
  lost_part_ran_out_ = runtime_.clock.now() >= lost->held.until;
  for (Part& part : parts_) part.loss.reset();
  return true;
}

Busy AllOf::undecided() const {
  return {.status = {.name = parts_[taken_].lock->grants().front().key.name},
          .undecided = true,
          .ran_out = unwinding_ && lost_part_ran_out_};
}

std::optional<Loss> AllOf::renew_part(Part& part, const Renewal& renewal, Deadline deadline) {
  const auto result = part.lock->renew(renewal, deadline);
  if (const auto* loss = std::get_if<Loss>(&result)) return *loss;
  if (runtime_.clock.now() >= part.held.renewable_until) return Loss{Loss::Kind::lost, "its lease ran out"};
  part.ttl = renewal.ttl;
  part.held = std::get<Held>(result);
  return std::nullopt;
}

void AllOf::ask_parts(const Choice& chosen, Deadline deadline,
                      const std::function<std::optional<Loss>(Part&)>& ask, const Choice& is_news) {
  // What closed one name's connection may make the others' requests hang, and that must not hide the loss.
  std::set<const Part*> woken;
  for (Part& part : parts_) {
    if (any_set(part.lock->wakeups())) woken.insert(&part);
  }
  std::atomic<bool> has_news = false;
  const auto ask_one = [&](Part& part) {
    if (has_news) return;
    part.loss = ask(part);
    if (is_news(part)) has_news = true;
  };
  try {
    for (const bool was_woken : {true, false}) {
      const auto is_next = [&](const Part& part) {
        return woken.contains(&part) == was_woken && chosen(part);
      };
      if (!has_news) for_parts(0, parts_.size(), is_next, deadline, ask_one);
    }
  } catch (const Error&) {
    if (!has_news) throw;
  }
}

std::variant<Held, Loss> AllOf::renew(const Renewal& renewal, Deadline deadline) {
  const Duration lease = renewal.borrowers_lease > 0s ? renewal.borrowers_lease : renewal.ttl;
  const Instant due =
      std::exchange(renewal_is_unfinished_, true) ? runtime_.clock.now() + lease * 5 / 6 : never;
  // The loss of one name is no reason to let the others lapse under work that may still be going on.
  const auto needs_renewing = [&](const Part& part) {
    return part.loss ? part.loss->still_excludes : part.held.until <= due || part.ttl == Duration::zero();
  };
  // The work has to hear of a new loss now. The next renewal comes at once, and reaches the other names.
  const auto is_news = [](const Part& part) { return part.loss && !part.was_reported; };
  ask_parts(
      needs_renewing, deadline, [&](Part& part) { return renew_part(part, renewal, deadline); }, is_news);
  renewal_is_unfinished_ = std::ranges::any_of(parts_, is_news);
  for (Part& part : parts_) part.was_reported = part.was_reported || part.loss;
  if (const auto loss = worst_loss()) return *loss;
  return earliest_end();
}

std::optional<Loss> AllOf::check(Deadline deadline) {
  // A name that was only told to stop must not hide one that another may hold by now.
  const auto is_gone = [](const Part& part) { return part.loss && !part.loss->still_excludes; };
  try {
    ask_parts(
        std::not_fn(is_gone), deadline, [&](Part& part) { return part.lock->check(deadline); }, is_gone);
  } catch (const Error&) {
    if (!worst_loss()) throw;
  }
  return worst_loss();
}

bool AllOf::may_be_granted() const {
  return std::ranges::any_of(parts_, [](const Part& part) { return part.lock->may_be_granted(); });
}

void AllOf::throw_if_removed_by_id() const {
  for (const Part& part : parts_) part.lock->throw_if_removed_by_id();
}

bool AllOf::was_released_by_own_work() const {
  return std::ranges::all_of(parts_, [](const Part& part) { return part.lock->was_released_by_own_work(); });
}

std::optional<Loss> AllOf::hand_back(Duration term, Deadline deadline) {
  for_parts(
      0, parts_.size(), [](const Part& part) { return !part.released; }, deadline,
      [&](Part& part) {
        part.loss = part.lock->hand_back(term, deadline);
        part.released = {ReleaseOutcome::released};
      });
  return worst_loss();
}

std::optional<Loss> AllOf::worst_loss() const {
  std::optional<Loss> worst;
  for (const Part& part : parts_) {
    if (part.loss && (!worst || (worst->still_excludes && !part.loss->still_excludes))) worst = part.loss;
  }
  return worst;
}

void AllOf::release_between(std::size_t first, std::size_t end, Deadline deadline) {
  for_parts(
      first, end, [](const Part& part) { return !part.released; }, deadline,
      [&](Part& part) { part.released = part.lock->release(deadline); });
}

Release AllOf::release(Deadline deadline) {
  taken_ = looked_at_ = 0;
  frozen_.reset();
  release_between(0, parts_.size(), deadline);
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
  const std::size_t awaited = frozen_.value_or(taken_);
  if (waiting_) return awaited < parts_.size() ? parts_[awaited].lock->wakeups() : Events{};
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
