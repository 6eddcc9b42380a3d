#include "lock/renewer.h"

#include <fmt/core.h>

#include <utility>

#include "base/duration.h"
#include "base/retry.h"

namespace holdfast {
namespace {

/// Between renewals a holder still looks, so that it notices an eviction soon.
Duration check_interval(const Term& term) { return std::min<Duration>(5s, term.first_ttl() / 2); }

}  // namespace

Renewer::Renewer(Lock& lock, const Term& term, const Held& held, const Runtime& runtime)
    : lock_(lock),
      term_(term),
      runtime_(runtime),
      held_(held),
      end_(term.expires ? held.until - term.first_ttl() + *term.expires : never),
      next_check_(runtime.clock.now() + check_interval(term)),
      changed_(runtime.tasks.new_flag()),
      stop_(runtime.tasks.new_flag()) {
  fit_lease_to_crowd();
  published_ = {times_by_lease()};
}

void Renewer::start(const Keeping& keeping) {
  keeping_ = keeping;
  stop_->clear();
  task_ = runtime_.tasks.start([this] { run(); });
}

bool Renewer::stop() {
  if (!task_) return false;
  stop_->set();
  task_.reset();
  return true;
}

Standing Renewer::standing() const {
  const std::lock_guard reading(publishing_);
  return published_;
}

void Renewer::publish() {
  const StopTimes times = earliest(times_by_lease(), times_by_loss_);
  {
    const std::lock_guard writing(publishing_);
    published_ = {times, loss_};
  }
  changed_->set();
}

StopTimes Renewer::times_by_lease() const {
  if (held_.until == never) return {never, never};
  const Duration ttl = term_.first_ttl();
  // The last margin is for a kill to take effect, and for clocks that tick at slightly different rates.
  return {held_.until - std::min<Duration>(ttl / 5, 10s + ttl / 1000),
          held_.until - std::min<Duration>(ttl / 20, 1s + ttl / 1000)};
}

Instant Renewer::renewal_due() const {
  return is_renewable() ? held_.until - term_.first_ttl() * 2 / 3 : never;
}

Instant Renewer::last_chance() const {
  return keeping_.outlast_lapse ? std::min(held_.renewable_until, end_) : times_by_lease().ask;
}

/// A request that hangs must leave time for another.
Deadline Renewer::request_deadline() const {
  return Deadline::for_each_request(std::min(longest_request, term_.first_ttl() / 3));
}

Loss Renewer::loss_by_time() const {
  if (!is_renewable() && term_.until) {
    return {Loss::Kind::expired,
            fmt::format("it was taken until {}, and that time is up", format_rfc3339(*term_.until))};
  }
  if (!is_renewable()) {
    return {Loss::Kind::expired, fmt::format("it was taken for {}, and that time is up",
                                             format_duration(term_.expires.value_or(0s)))};
  }
  const std::string lease = format_duration(term_.first_ttl());
  if (failures_ > 0) {
    const char* fix = ". Give it a longer lease, or let fewer callers hold it at once";
    return {Loss::Kind::lost, fmt::format("its {} lease could not be renewed in time ({}){}", lease,
                                          last_failure_, last_failure_was_contention_ ? fix : "")};
  }
  return {Loss::Kind::lost, fmt::format("this process stood still while its {} lease ran out", lease)};
}

void Renewer::run() {
  while (!stop_->is_set()) {
    const Instant next = loss_ ? step_after_loss() : step();
    // A wakeup may stay set while the store fails, and must not cut the back-off short.
    const Events wakeups = failures_ == 0 && excludes_others_ ? lock_.wakeups() : Events{};
    if (next > runtime_.clock.now()) runtime_.clock.sleep_until(next, Events{stop_.get()} + wakeups);
  }
}

/// Does what is due, and gives the time for the next step.
Instant Renewer::step() {
  notice_time();
  if (loss_) return Instant::min();
  const Instant due = std::min(failures_ == 0 ? renewal_due() : next_try_, next_check_);
  if (runtime_.clock.now() < due && (failures_ > 0 || !any_set(lock_.wakeups())))
    return std::min(due, last_chance());
  ask_store();
  return Instant::min();
}

void Renewer::ask_store() {
  const Deadline deadline = request_deadline().at_latest(last_chance());
  const bool renewing = runtime_.clock.now() >= renewal_due();
  try {
    if (renewing) {
      renew(deadline);
    } else {
      check(deadline.at_latest(renewal_due()));
    }
    if (std::exchange(warned_of_failures_, false) && !loss_)
      runtime_.log.info("The store answers again, and the lock is still held.");
    failures_ = 0;
  } catch (const std::exception& failure) {
    note_failure(failure, renewing);
  }
  next_check_ = runtime_.clock.now() + check_interval(term_);
}

void Renewer::note_failure(const std::exception& failure, bool renewing) {
  const auto* error = dynamic_cast<const Error*>(&failure);
  last_failure_ = error != nullptr ? error->cause() : failure.what();
  if (last_failure_.ends_with('.')) last_failure_.pop_back();
  last_failure_was_contention_ = error != nullptr && error->fault() == Fault::overloaded;
  // In a crowd a few lost tries are normal, so they are mentioned only once half of the lease has gone.
  const bool is_normal =
      last_failure_was_contention_ && held_.until - runtime_.clock.now() > term_.first_ttl() / 2;
  if (++failures_ >= 2 && !is_normal && !std::exchange(warned_of_failures_, true)) {
    runtime_.log.warning(fmt::format("Could not {} the lock, and will keep trying. {}",
                                     renewing ? "renew" : "check", failure.what()));
  }
  const Duration pause = back_off(failures_, 50ms, longest_pause_after_failure(), runtime_.random);
  next_try_ = renewing ? runtime_.clock.now() + pause : renewal_due();
}

/// A store that limits writes takes the first to come. So the less time a holder has left, the more often it
/// tries, and it does not miss the gap that newcomers leave for it.
Duration Renewer::longest_pause_after_failure() const {
  const Duration usual = std::min<Duration>(term_.first_ttl() / 12, 5s);
  const Duration left = times_by_lease().ask - runtime_.clock.now();
  if (!last_failure_was_contention_ || left <= 0s) return usual;
  return std::min(usual, std::max<Duration>(left / 32, 250ms));
}

/// A hold that was only told to stop is still watched, since a worse loss cuts its grace short.
Instant Renewer::step_after_loss() {
  const Instant now = runtime_.clock.now();
  const Instant renewal = needs_renewing_after_loss() ? std::max(renewal_due(), next_try_) : never;
  const Instant look = excludes_others_ ? next_check_ : never;
  const bool was_woken = excludes_others_ && failures_ == 0 && any_set(lock_.wakeups());
  if (now < std::min(renewal, look) && !was_woken) return std::min(renewal, look);
  try {
    now >= renewal ? renew(request_deadline()) : check(request_deadline().at_latest(renewal));
    failures_ = 0;
  } catch (const std::exception& failure) {
    ++failures_;
    runtime_.log.debug(failure.what());
  }
  if (now >= renewal) next_try_ = runtime_.clock.now() + term_.first_ttl() / 12;
  next_check_ = runtime_.clock.now() + check_interval(term_);
  return Instant::min();
}

/// An evicted hold is renewed until it outlasts the grace.
bool Renewer::is_stopping() const {
  return loss_ && excludes_others_ && times_by_lease().force < times_by_loss_.force;
}

/// The other names of a hold that has lost one are renewed for as long as they are kept, since work may still
/// be going on under them.
bool Renewer::needs_renewing_after_loss() const {
  return runtime_.clock.now() < end_ && (is_stopping() || lock_.grants().size() > 1);
}

void Renewer::check(Deadline deadline) {
  if (const auto loss = lock_.check(deadline)) return note_loss(*loss);
  if (lock_.was_released_by_own_work()) note_held({never});
}

/// Work that has released its own key has no fixed end either.
void Renewer::note_held(const Held& held) {
  if (lock_.was_released_by_own_work()) end_ = never;
  held_ = earliest(held, {end_});
  fit_lease_to_crowd();
  publish();
}

/// A lease that has been lengthened stays so, since the crowd may come back.
void Renewer::fit_lease_to_crowd() {
  const Duration needed = held_.lease_for_crowd;
  if (term_.renewing() == Renewing::not_at_all || needed <= term_.first_ttl()) return;
  const std::string before = format_duration(term_.first_ttl());
  const bool fits = term_.lease_is_default && needed <= term_.borrowed_for.value_or(needed);
  if (term_.lease_is_default) term_.lease = std::min(needed, term_.borrowed_for.value_or(needed));
  if (std::exchange(told_of_crowd_, true)) return;
  const std::string reason = "Many callers renew this lock, and its record takes one write at a time";
  if (fits) {
    runtime_.log.info(fmt::format("{}. So the lease is {}, not {}, and grows if more come.", reason,
                                  format_duration(needed), before));
    return;
  }
  runtime_.log.warning(
      fmt::format("{}. With a lease of {}, it may be lost to contention.\n  Give a lease of {} or more, or "
                  "none, or let fewer callers hold it at once.",
                  reason, before, format_duration(needed)));
}

void Renewer::renew(Deadline deadline) {
  const Duration ttl = std::min(term_.first_ttl(), end_ - runtime_.clock.now());
  if (ttl <= 0s) return note_loss(loss_by_time());
  const auto result =
      lock_.renew({.ttl = term_.borrowed_for.value_or(ttl),
                   .while_stopping = is_stopping(),
                   .borrowers_lease = ttl,
                   .renewing = ttl < term_.first_ttl() ? Renewing::not_at_all : term_.renewing()},
                  deadline);
  if (const auto* loss = std::get_if<Loss>(&result)) return note_loss(*loss);
  if (runtime_.clock.now() >= held_.renewable_until) return note_loss(loss_by_time());
  note_held(std::get<Held>(result));
}

void Renewer::notice_time() {
  if (!loss_ && runtime_.clock.now() >= last_chance()) note_loss(loss_by_time());
}

void Renewer::note_loss(const Loss& loss) {
  const Instant now = runtime_.clock.now();
  const StopTimes by_lease = times_by_lease();
  const bool by_time = loss.kind != Loss::Kind::evicted && now >= by_lease.ask;
  if (!loss_) {
    loss_ = loss;
    lost_by_time_ = by_time;
  }
  excludes_others_ = excludes_others_ && loss.still_excludes;
  // Someone else may be working already, so a long grace is cut to what the end of a lease would allow.
  Duration grace = keeping_.grace;
  if (!loss.still_excludes) grace = std::min(grace, by_lease.force - by_lease.ask);
  times_by_loss_ = earliest(times_by_loss_, {now, by_time ? by_lease.force : now + grace});
  publish();
}

void Renewer::renew_now() {
  if (loss_) return;
  // It never goes on past the time when the holder has to be told that it has lost.
  const Instant limit = times_by_lease().ask;
  const Duration timeout = std::min(first_contact_timeout, (limit - runtime_.clock.now()) / 2);
  const auto attempt = [&](Deadline deadline) {
    if (runtime_.clock.now() >= limit) return note_loss(loss_by_time());
    if (term_.expires) end_ = runtime_.clock.now() + *term_.expires;
    renew(deadline.at_latest(limit));
  };
  retry(runtime_, timeout, attempt, times_by_lease().force);
}

}  // namespace holdfast
