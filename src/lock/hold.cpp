#include "lock/hold.h"

#include <fmt/core.h>

#include <utility>

#include "base/duration.h"
#include "base/retry.h"

namespace holdfast {
namespace {

constexpr Duration release_timeout = 30s;

/// Between renewals a holder still looks, to notice an eviction soon.
Duration check_interval(const Term& term) { return std::min<Duration>(5s, term.first_ttl() / 2); }

}  // namespace

Hold::Hold(std::unique_ptr<Lock> lock, const Term& term, Held held, const Runtime& runtime)
    : lock_(std::move(lock)),
      term_(term),
      runtime_(runtime),
      grants_(lock_->grants()),
      until_(held.until),
      end_(term.expires ? held.until - term.first_ttl() + *term.expires : never),
      next_check_(runtime.clock.now() + check_interval(term)) {}

std::vector<Key> Hold::keys() const { return keys_of(grants_); }

StopTimes Hold::stop_times() const {
  const Duration ttl = term_.first_ttl();
  // The last margin is for a kill to take effect, and for clocks that tick at slightly different rates.
  return {until_ - std::min<Duration>(ttl / 5, 10s + ttl / 1000),
          until_ - std::min<Duration>(ttl / 20, 1s + ttl / 1000)};
}

bool Hold::renewable() const { return term_.lease && until_ < end_; }

Instant Hold::renewal_due() const { return renewable() ? until_ - term_.first_ttl() * 2 / 3 : never; }

Instant Hold::last_chance(const Keeping& keeping) const {
  if (!keeping.outlast_lapse) return stop_times().ask;
  return lock_->survives_lapse() ? end_ : until_;
}

Loss Hold::loss_by_time() const {
  if (!renewable()) {
    return {Loss::Kind::expired, fmt::format("it was taken for {}, and that time is up",
                                             format_duration(term_.expires.value_or(0s)))};
  }
  const std::string lease = format_duration(term_.first_ttl());
  if (failures_ == 0)
    return {Loss::Kind::lost, fmt::format("this process stood still while its {} lease ran out", lease)};
  return {Loss::Kind::lost,
          fmt::format("its {} lease could not be renewed in time ({})", lease, last_failure_)};
}

std::optional<Loss> Hold::keep(const Keeping& keeping) {
  Clock& clock = runtime_.clock;
  while (!loss_) {
    const Instant limit = last_chance(keeping);
    if (clock.now() < std::max(limit, until_) && any_set(keeping.stop)) break;
    if (clock.now() >= limit) {
      loss_ = loss_by_time();
      break;
    }
    // A wakeup may stay set while the store fails, and must not cut the back-off short.
    const Events wakeups = failures_ == 0 ? lock_->wakeups() : Events{};
    const Instant due =
        failures_ == 0 ? std::min(renewal_due(), next_check_) : std::min(next_try_, next_check_);
    if (clock.now() >= due || any_set(wakeups)) {
      look_after(keeping);
    } else {
      clock.sleep_until(std::min(due, limit), keeping.stop + wakeups);
    }
  }
  return loss_;
}

void Hold::keep_what_is_left(const Events& stop) {
  Clock& clock = runtime_.clock;
  const Duration third = term_.first_ttl() / 3;
  while (grants_.size() > 1 && term_.lease && clock.now() < end_ && !any_set(stop)) {
    try {
      lock_->renew({next_ttl()}, clock.now() + std::min(longest_request, third));
    } catch (const Error& error) {
      runtime_.log.debug(error.cause());
    }
    clock.sleep_until(clock.now() + third / 2, stop);
  }
}

void Hold::look_after(const Keeping& keeping) {
  Clock& clock = runtime_.clock;
  const Duration ttl = term_.first_ttl();
  // A request that hangs must leave time for another, and must not delay giving up.
  const Deadline deadline = std::min(clock.now() + std::min(longest_request, ttl / 3), last_chance(keeping));
  const bool renewing = clock.now() >= renewal_due();
  try {
    if (renewing) {
      renew(deadline);
      if (!loss_ && keeping.on_renewal) keeping.on_renewal(stop_times());
    } else {
      loss_ = lock_->check(std::min(deadline, renewal_due()));
    }
    if (failures_ > 1 && !loss_) runtime_.log.info("The store answers again, and the lock is still held.");
    failures_ = 0;
  } catch (const Error& error) {
    last_failure_ = error.cause();
    if (last_failure_.ends_with('.')) last_failure_.pop_back();
    if (++failures_ == 2) {
      runtime_.log.warning(fmt::format("Could not {} the lock, and will keep trying. {}",
                                       renewing ? "renew" : "check", error.what()));
    }
    const Duration pause = back_off(failures_, 50ms, std::min<Duration>(ttl / 12, 5s), runtime_.random);
    next_try_ = renewing ? clock.now() + pause : renewal_due();
  }
  next_check_ = clock.now() + check_interval(term_);
}

Duration Hold::next_ttl() const { return std::min(term_.first_ttl(), end_ - runtime_.clock.now()); }

void Hold::renew(Deadline deadline) {
  const Duration ttl = next_ttl();
  const auto result = ttl > 0s ? lock_->renew({ttl}, deadline) : loss_by_time();
  if (const auto* loss = std::get_if<Loss>(&result)) {
    loss_ = *loss;
  } else if (runtime_.clock.now() >= until_ && !lock_->survives_lapse()) {
    loss_ = loss_by_time();
  } else {
    until_ = std::min(std::get<Held>(result).until, end_);
  }
}

std::optional<Loss> Hold::refresh() {
  if (!loss_ && runtime_.clock.now() >= last_chance({.outlast_lapse = true})) loss_ = loss_by_time();
  if (loss_) return loss_;
  retry(runtime_, first_contact_timeout, [&](Deadline deadline) {
    if (renewable()) {
      renew(deadline);
    } else {
      loss_ = lock_->check(deadline);
    }
  });
  return loss_;
}

std::optional<Loss> Hold::restart_term() {
  // Never past the time when the holder has to be told that it has lost.
  const Instant limit = stop_times().ask;
  if (loss_) return loss_;
  retry(runtime_, std::min(first_contact_timeout, (limit - runtime_.clock.now()) / 2),
        [&](Deadline deadline) {
          if (runtime_.clock.now() >= limit) {
            loss_ = loss_by_time();
            return;
          }
          if (term_.expires) end_ = runtime_.clock.now() + *term_.expires;
          renew(std::min(deadline, limit));
        });
  return loss_;
}

ReleaseOutcome Hold::release() {
  if (std::exchange(released_, true)) return ReleaseOutcome::not_held;
  const Instant now = runtime_.clock.now();
  // There is little point in trying for longer than the lock would stand anyway.
  const Duration timeout = std::clamp<Duration>(until_ - now, 2s, release_timeout);
  try {
    const auto outcome =
        retry(runtime_, timeout, [&](Deadline deadline) { return lock_->release(deadline); });
    return outcome == ReleaseOutcome::released && now >= until_ ? ReleaseOutcome::lapsed : outcome;
  } catch (const Error& error) {
    const Duration left = until_ - runtime_.clock.now();
    throw Error(error.fault(), fmt::format("Could not release the lock. {}", error.what()),
                fmt::format("It frees itself {}. `holdfast release` can free it with this key: {}",
                            left > 0s ? "in " + format_duration(left) : "now", format_keys(keys())));
  }
}

}  // namespace holdfast
