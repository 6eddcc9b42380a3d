#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/clock.h"
#include "lock/key.h"
#include "lock/status.h"

namespace holdfast {

/// One name that is held.
struct Grant {
  Key key;
  /// Classic locks have none.
  std::optional<std::uint64_t> fence;
  /// From "0", or the pool entry.
  std::string slot = "0";
  /// The ttl that the hold was first taken for, by which a key is kept alive.
  Duration term{};
};

inline std::vector<Key> keys_of(const std::vector<Grant>& grants) {
  std::vector<Key> keys(grants.size());
  std::ranges::transform(grants, keys.begin(), &Grant::key);
  return keys;
}

struct Held {
  /// Nobody else can get the lock before this. It is counted from before the request that it rests on left.
  Instant until;
};

struct Busy {
  /// The waiters are left out.
  LockStatus status;
  /// From 1, if the caller is in a queue.
  std::optional<std::size_t> place;
  /// When to look again.
  Duration pause{};
  /// The attempt only lost a race for the record, and says nothing about whether the lock is free.
  bool undecided = false;
};

struct Loss {
  enum class Kind {
    /// The lease ran out or was taken over, or the connection that held the lock is gone.
    lost,
    /// By `unlock --force`.
    evicted,
    /// The fixed end came.
    expired,
  };
  Kind kind;
  /// A clause that follows "Lost the lock NAME: ".
  std::string reason;
};

struct Attempt {
  /// How long a grant stands without a renewal.
  Duration ttl;
  /// When the caller will stop waiting. If that has passed this is the only try, and it joins no queue.
  Instant give_up = never;
};

struct Renewal {
  /// The hold is to stand for this long from now.
  Duration ttl;
  bool may_shorten = false;
};

/// From best to worst.
enum class ReleaseOutcome {
  released,
  /// It was removed, but its time had run out before.
  lapsed,
  /// It was removed, and had been told to go by `unlock --force`.
  evicted,
  /// There was no hold to release.
  not_held,
};

/// One caller's claim on a lock. Each call is a single attempt that never sleeps and ends by its deadline.
/// After a transient error the same call may be made again, and must then find out what the first one did.
class Lock {
public:
  virtual ~Lock() = default;

  /// Called again and again until it gives `Held`.
  virtual std::variant<Held, Busy> take(const Attempt& attempt, Deadline deadline) = 0;

  virtual std::variant<Held, Loss> renew(const Renewal& renewal, Deadline deadline) = 0;

  /// Asks whether the lock is still held, and changes nothing. Only a renewal extends `until`.
  virtual std::optional<Loss> check(Deadline deadline) = 0;

  /// Gives up whatever the claim has: a hold, a place in the queue, or a grant whose reply was lost.
  /// `take` may be called again afterwards.
  virtual ReleaseOutcome release(Deadline deadline) = 0;

  /// One for each name. Complete once held; before that, its keys are good for a release.
  [[nodiscard]] virtual std::vector<Grant> grants() const = 0;

  /// Set when a waiter should `take` again, or a holder `check`, without waiting for its pause to end.
  virtual Events wakeups() { return {}; }

  /// Whether a renewal that succeeds after `until` proves that nobody else held the lock in between.
  [[nodiscard]] virtual bool survives_lapse() const { return false; }
};

}  // namespace holdfast
