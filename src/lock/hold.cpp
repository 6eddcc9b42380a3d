#include "lock/hold.h"

#include <fmt/core.h>

#include "base/duration.h"
#include "base/retry.h"

namespace holdfast {
namespace {

constexpr Duration shortest_release_timeout = 2s;
/// Several names are given longer, and so is a crowd, whose releases go one after another.
constexpr Duration longest_release_timeout = 30s;
constexpr Duration time_to_release_another_name = 2s;

}  // namespace

Hold::Hold(std::unique_ptr<Lock> lock, const Term& term, Held held, const Runtime& runtime,
           std::optional<std::string> borrower)
    : lock_(std::move(lock)),
      term_(term),
      runtime_(runtime),
      borrower_(std::move(borrower)),
      grants_(lock_->grants()),
      connections_(handles_of(lock_->wakeups())),
      renewer_(std::make_unique<Renewer>(*lock_, term, held, runtime)) {
  term_ = renewer_->term();
}

Hold Hold::inherit(std::unique_ptr<Lock> lock, const Runtime& runtime) {
  Hold hold(std::move(lock), {}, Held{never}, runtime);
  hold.is_inherited_ = true;
  return hold;
}

std::optional<Loss> Hold::refresh() {
  const bool was_kept = renewer_->stop();
  const auto go_on_keeping = [&] {
    if (was_kept) renewer_->start(renewer_->keeping());
  };
  try {
    renewer_->renew_now();
  } catch (const Error&) {
    go_on_keeping();
    throw;
  }
  go_on_keeping();
  return standing().loss;
}

Verdict Hold::finish(const WorkEnd& work) {
  end_work(work);
  if (verdict_.ending != Verdict::Ending::store_failed) return verdict_;
  verdict_.failure.reset();
  if (work.goes_on) {
    verdict_.ending = Verdict::Ending::work_goes_on;
    return verdict_;
  }
  try {
    give_up();
    verdict_.ending = Verdict::Ending::given_up;
  } catch (const Error& error) {
    note_failure(error);
  }
  return verdict_;
}

std::optional<Loss> Hold::end_work(const WorkEnd& work) {
  if (work_ended_) return verdict_.loss;
  work_ended_ = work.at.value_or(runtime_.clock.now());
  renewer_->stop();
  renewer_->notice_time();
  verdict_.loss = standing().loss;
  if (work.was_stopped) {
    // No loss is known if a renewal succeeded only after the work had been asked to stop.
    if (!verdict_.loss) verdict_.loss = Loss{Loss::Kind::lost, "its lease was not renewed in time"};
  } else if (renewer_->lost_by_time() && *work_ended_ < renewer_->times_by_lease().force) {
    // The lease ran out only after the work had ended, as when this process was frozen in between.
    verdict_.loss.reset();
  }
  return verdict_.loss;
}

void Hold::give_up() {
  // There is little point in trying for longer than the lock would stand anyway.
  const Duration longest = std::max(longest_release_timeout, renewer_->lease_for_crowd() / 2) +
                           time_to_release_another_name * (std::ssize(grants_) - 1);
  const Duration timeout =
      std::clamp<Duration>(renewer_->held_until() - runtime_.clock.now(), shortest_release_timeout, longest);
  const auto loss = retry(runtime_, timeout, [&](Deadline deadline) {
    if (term_.borrowed_for) return lock_->hand_back(*term_.borrowed_for, deadline);
    return loss_shown_by(lock_->release(deadline));
  });
  const Instant held_until = renewer_->held_until();
  const bool ran_out_after_the_work = *work_ended_ < held_until && runtime_.clock.now() >= held_until;
  if (!verdict_.loss && loss && (loss->kind == Loss::Kind::evicted || !ran_out_after_the_work))
    verdict_.loss = loss;
}

std::optional<Loss> Hold::loss_shown_by(const Release& release) const {
  if (release.outcome == ReleaseOutcome::evicted) return Loss{Loss::Kind::evicted, release.reason};
  if (is_inherited_ && release.outcome != ReleaseOutcome::released)
    return Loss{Loss::Kind::lost, "its lease had run out before the release"};
  if (release.outcome != ReleaseOutcome::not_held) return std::nullopt;
  if (*work_ended_ >= renewer_->held_until()) return renewer_->loss_by_time();
  return Loss{Loss::Kind::lost, "it was released or unlocked by someone else before the work had ended"};
}

void Hold::note_failure(const Error& error) {
  if (!verdict_.loss && *work_ended_ >= renewer_->held_until()) {
    verdict_.loss =
        Loss{Loss::Kind::lost, "its lease ran out, and the store could not be asked who has held it since"};
  }
  if (term_.borrowed_for) {
    verdict_.failure.emplace(error.fault(), fmt::format("Could not hand the key back. {}", error.what()),
                             "The lock stays held, and its end is as the last renewal left it.");
    return;
  }
  const Duration left = renewer_->held_until() - runtime_.clock.now();
  std::string when = "when its time is up";
  if (!is_inherited_) when = left > 0s ? "in " + format_duration(left) : "now";
  verdict_.failure.emplace(
      error.fault(), fmt::format("Could not release the lock. {}", error.what()),
      fmt::format("It frees itself {}. `holdfast release --now` can free it with this key: {}", when,
                  format_keys(keys())));
}

}  // namespace holdfast
