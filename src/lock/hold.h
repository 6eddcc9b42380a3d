#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/runtime.h"
#include "lock/lock.h"
#include "lock/request.h"

namespace holdfast {

/// When work under a hold must be asked to stop, and when it must be gone, unless a renewal comes first.
struct StopTimes {
  Instant ask;
  Instant force;
};

struct Keeping {
  /// `keep` returns when one of these is set.
  Events stop;
  /// Told of the new times after each renewal.
  std::function<void(const StopTimes&)> on_renewal;
  /// For a holder that has no work to stop: go on trying after the lease has lapsed, where the lock allows.
  bool outlast_lapse = false;
};

/// A lock that is held, and the one renewal loop. It does nothing between calls, and its destructor does not
/// release. It must not outlive its `LockStore`.
class Hold {
public:
  Hold(std::unique_ptr<Lock> lock, const Term& term, Held held, const Runtime& runtime);

  /// In the order in which the caller listed the names.
  [[nodiscard]] const std::vector<Grant>& grants() const { return grants_; }
  [[nodiscard]] std::vector<Key> keys() const;
  [[nodiscard]] const Term& term() const { return term_; }
  [[nodiscard]] StopTimes stop_times() const;

  /// Set once the lock is known to be lost, and never cleared.
  [[nodiscard]] const std::optional<Loss>& loss() const { return loss_; }

  /// Renews and watches the lock until a `stop` event is set, or it is lost, which is at the latest at
  /// `stop_times().ask`. May be called again after an event. A fault of the store is never thrown.
  std::optional<Loss> keep(const Keeping& keeping);

  /// After a loss, for a holder whose work cannot be stopped: renews its other names until a `stop` event.
  void keep_what_is_left(const Events& stop);

  /// Renews once, now, with patience. A fixed end stays where it is.
  std::optional<Loss> refresh();

  /// Renews once, now, and counts a fixed end anew.
  std::optional<Loss> restart_term();

  /// Tries for up to 30 s, then throws an error that gives the key. A second call does nothing.
  ReleaseOutcome release();

private:
  [[nodiscard]] bool renewable() const;
  [[nodiscard]] Instant renewal_due() const;
  [[nodiscard]] Instant last_chance(const Keeping& keeping) const;
  [[nodiscard]] Duration next_ttl() const;
  [[nodiscard]] Loss loss_by_time() const;
  void renew(Deadline deadline);
  void look_after(const Keeping& keeping);

  std::unique_ptr<Lock> lock_;
  Term term_;
  Runtime runtime_;
  std::vector<Grant> grants_;
  Instant until_;
  Instant end_;
  Instant next_check_;
  Instant next_try_;
  int failures_ = 0;
  std::string last_failure_;
  std::optional<Loss> loss_;
  bool released_ = false;
};

}  // namespace holdfast
